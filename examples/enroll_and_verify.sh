#!/bin/sh
# Enrolls one picture, then identifies and verifies another. Prints each reply.
#
#   EIGENGATE_KEY=$(cat data/admin.key) examples/enroll_and_verify.sh Ada ada-1.png ada-2.png
set -eu
subject=${1:?give a name, a picture to enroll and a picture to try}
enrolment=${2:?give a picture to enroll}
probe=${3:?give a picture to try}

post() {
    route=$1
    shift
    curl --silent --show-error --fail-with-body --write-out '\n' \
        --header "Authorization: Bearer $EIGENGATE_KEY" "$@" "${EIGENGATE_URL:-http://127.0.0.1:8080}/v1/$route"
}

# As a form field, a name needs no percent-encoding.
post enroll --form-string "subject=$subject" --form "image=@$enrolment"
post identify --data-binary "@$probe"
post verify --form-string "subject=$subject" --form "image=@$probe"
