openapi: 3.1.0
info:
  title: eigengate
  description: Face recognition for doors, kiosks and sign-in flows. Options of the routes that take pictures may also come as form or JSON fields.
  license:
    name: MIT OR Apache-2.0
    identifier: MIT OR Apache-2.0
  version: 0.2.0
servers:
- url: .
paths:
  /.well-known/jwks.json:
    get:
      tags:
      - sign-in
      summary: Publish the key that signs proofs
      operationId: get_public_keys
      responses:
        '200':
          description: A JSON Web Key Set
          content:
            application/json:
              schema:
                type: object
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /healthz:
    get:
      tags:
      - status
      summary: Say that the process is alive
      operationId: healthz
      responses:
        '200':
          description: Alive
          content:
            text/plain:
              schema:
                type: string
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /metrics:
    get:
      tags:
      - status
      summary: Give rates, timings and sizes to Prometheus
      operationId: metrics
      responses:
        '200':
          description: The metrics
          content:
            application/openmetrics-text:
              schema:
                type: string
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /readyz:
    get:
      tags:
      - status
      summary: Say whether doors can rely on this process
      operationId: readyz
      responses:
        '200':
          description: Ready
          content:
            text/plain:
              schema:
                type: string
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /v1/audit:
    get:
      tags:
      - audit
      summary: Read the audit trail, newest first
      operationId: list_audit
      parameters:
      - name: collection
        in: query
        required: false
        schema:
          type: string
      - name: key
        in: query
        description: A key's id.
        required: false
        schema:
          type: string
      - name: action
        in: query
        required: false
        schema:
          type: string
      - name: result
        in: query
        required: false
        schema:
          type: string
      - name: subject_id
        in: query
        required: false
        schema:
          type: string
      - name: door
        in: query
        required: false
        schema:
          type: string
      - name: from
        in: query
        required: false
        schema:
          type: string
          description: RFC 3339; or, in the site's time zone, a time with no offset or a plain date. As an end, a date includes its day.
          example: 2027-01-31
      - name: until
        in: query
        required: false
        schema:
          type: string
          description: RFC 3339; or, in the site's time zone, a time with no offset or a plain date. As an end, a date includes its day.
          example: 2027-01-31
      - name: after
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          type: integer
          format: int64
      - name: limit
        in: query
        description: Of a page. An export has every row.
        required: false
        schema:
          type: integer
          default: 100
          maximum: 1000
          minimum: 1
      responses:
        '200':
          description: One page
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AuditPage'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/audit.csv:
    get:
      tags:
      - audit
      summary: Export the audit trail as CSV
      description: '`time` is in UTC, and `local_time` in `time_zone`. A name that does not start with a letter gets an apostrophe, so that it stays text in a spreadsheet.'
      operationId: export_audit
      parameters:
      - name: collection
        in: query
        required: false
        schema:
          type: string
      - name: key
        in: query
        description: A key's id.
        required: false
        schema:
          type: string
      - name: action
        in: query
        required: false
        schema:
          type: string
      - name: result
        in: query
        required: false
        schema:
          type: string
      - name: subject_id
        in: query
        required: false
        schema:
          type: string
      - name: door
        in: query
        required: false
        schema:
          type: string
      - name: from
        in: query
        required: false
        schema:
          type: string
          description: RFC 3339; or, in the site's time zone, a time with no offset or a plain date. As an end, a date includes its day.
          example: 2027-01-31
      - name: until
        in: query
        required: false
        schema:
          type: string
          description: RFC 3339; or, in the site's time zone, a time with no offset or a plain date. As an end, a date includes its day.
          example: 2027-01-31
      - name: after
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          type: integer
          format: int64
      - name: limit
        in: query
        description: Of a page. An export has every row.
        required: false
        schema:
          type: integer
          default: 100
          maximum: 1000
          minimum: 1
      responses:
        '200':
          description: Every row
          content:
            text/csv:
              schema:
                type: string
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/check/frame:
    post:
      tags:
      - sign-in
      summary: Send a check's next frame
      description: The check's token goes where a key does. The frame must not be mirrored.
      operationId: send_frame
      requestBody:
        content:
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
        required: true
      responses:
        '200':
          description: What to do next
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CheckStep'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/checks:
    post:
      tags:
      - sign-in
      summary: Start a check, to enroll or to verify a live face in a browser
      operationId: start_check
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CheckFields'
      responses:
        '201':
          description: The check, with its token
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Check'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/checks/{id}:
    get:
      tags:
      - sign-in
      summary: Read a check's result
      operationId: get_check
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The check
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Check'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/collections:
    get:
      tags:
      - collections
      summary: List collections
      operationId: list_collections
      responses:
        '200':
          description: All that the key sees
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Collections'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/collections/{name}:
    get:
      tags:
      - collections
      summary: Show a collection
      operationId: get_collection
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The collection
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Collection'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    put:
      tags:
      - collections
      summary: Make a collection, or change its settings
      description: With `If-Match`, it gives 412 and changes nothing if the collection has changed or gone since that version.
      operationId: put_collection
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$
      - name: If-Match
        in: header
        required: false
        schema:
          type:
          - string
          - 'null'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CollectionFields'
      responses:
        '200':
          description: Changed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Collection'
        '201':
          description: Made
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Collection'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - collections
      summary: Erase a collection, with its subjects, keys and webhooks
      operationId: delete_collection
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - name: If-Match
        in: header
        required: false
        schema:
          type:
          - string
          - 'null'
      responses:
        '204':
          description: Erased
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/collections/{name}/distances:
    get:
      tags:
      - collections
      summary: Plot the distances within and between subjects
      operationId: plot_distances
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Histograms
          content:
            image/svg+xml:
              schema:
                type: string
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/collections/{name}/health:
    get:
      tags:
      - collections
      summary: Say what to fix in a collection
      operationId: get_health
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The report
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/collections/{name}/purge:
    post:
      tags:
      - collections
      summary: Delete the models that learned from people who were erased
      description: If the collection uses one, a new model is first trained and adopted. It is a training job, and is followed as one.
      operationId: purge_models
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        '202':
          description: Begun
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/collections/{name}/train:
    get:
      tags:
      - collections
      summary: Show the latest training job
      operationId: get_training
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The job
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - collections
      summary: Learn a model from the collection's own crops
      description: Runs in the background, and is cross-validated beside the present model.
      operationId: start_training
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TrainingFields'
      responses:
        '202':
          description: Begun
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - collections
      summary: Cancel training
      operationId: cancel_training
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The job
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/compare:
    post:
      tags:
      - pictures
      summary: Say whether two pictures are of one person
      operationId: compare
      parameters:
      - name: stress
        in: query
        description: 'For range scans: also lay one surface on the other, which is slow.'
        required: false
        schema:
          type: boolean
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      - name: cropped
        in: query
        description: The picture is one face, however tight.
        required: false
        schema:
          type: boolean
      - name: min_face
        in: query
        description: The smallest face to look for, in pixels. By default the collection's, or else all that can be recognised.
        required: false
        schema:
          type: integer
          format: int32
          maximum: 100000
          minimum: 16
      - name: focal_length
        in: query
        description: Of a depth camera, in pixels, in place of the model's.
        required: false
        schema:
          type: number
          format: float
          maximum: 5000
          minimum: 100
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PictureJson'
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PictureForm'
        required: true
      responses:
        '200':
          description: The decision
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Compared'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/detect:
    post:
      tags:
      - pictures
      summary: Find the faces of a picture
      operationId: detect
      parameters:
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      - name: cropped
        in: query
        description: The picture is one face, however tight.
        required: false
        schema:
          type: boolean
      - name: min_face
        in: query
        description: The smallest face to look for, in pixels. By default the collection's, or else all that can be recognised.
        required: false
        schema:
          type: integer
          format: int32
          maximum: 100000
          minimum: 16
      - name: focal_length
        in: query
        description: Of a depth camera, in pixels, in place of the model's.
        required: false
        schema:
          type: number
          format: float
          maximum: 5000
          minimum: 100
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PictureJson'
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PictureForm'
        required: true
      responses:
        '200':
          description: The faces
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Detected'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/doors:
    get:
      tags:
      - doors
      summary: List doors, with their state and latest visits
      operationId: list_doors
      responses:
        '200':
          description: All that the key sees
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Doors'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/doors/{name}:
    get:
      tags:
      - doors
      summary: Show a door
      operationId: get_door
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The door
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Door'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    put:
      tags:
      - doors
      summary: Make a door, or change its settings
      operationId: put_door
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DoorFields'
      responses:
        '200':
          description: Changed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Door'
        '201':
          description: Made
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Door'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - doors
      summary: Delete a door
      description: Keys that name it then open nothing.
      operationId: delete_door
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        '204':
          description: Deleted
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/doors/{name}/credential:
    post:
      tags:
      - doors
      summary: Present a card or a PIN at a door
      description: It waits 10 seconds for its holder's face. The answer does not say whether anybody holds it.
      operationId: present_credential
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CredentialFields'
      responses:
        '204':
          description: Taken
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/doors/{name}/picture:
    get:
      tags:
      - doors
      summary: Fetch the newest frame of a door's camera
      operationId: get_picture
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Upright and grey
          content:
            image/png:
              schema:
                $ref: '#/components/schemas/File'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/doors/{name}/state:
    put:
      tags:
      - doors
      summary: Hold a door open, lock it down, or end either
      operationId: set_state
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StateFields'
      responses:
        '204':
          description: Done
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/doors/{name}/unlock:
    post:
      tags:
      - doors
      summary: Open a door once
      description: It answers when the relay has, so it also tests the relay.
      operationId: unlock_door
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        '204':
          description: Opened
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/enroll:
    post:
      tags:
      - recognise
      summary: Add pictures to a subject
      description: |-
        Makes the subject if there is none. All pictures are taken or none, and one that was sent before adds nothing.
        An `enroll` key, or its token, adds at once only to a subject that it has just made.
      operationId: enroll
      parameters:
      - name: subject
        in: query
        description: Any name of up to 256 characters. A token needs none.
        required: false
        schema:
          type: string
      - name: at
        in: query
        description: '`X,Y`: a point on the face to take, in place of the dominant one.'
        required: false
        schema:
          type: string
      - name: force
        in: query
        description: 'For admins: pass `low_quality`, `face_mismatch` and `duplicate_face`.'
        required: false
        schema:
          type: boolean
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      - name: cropped
        in: query
        description: The picture is one face, however tight.
        required: false
        schema:
          type: boolean
      - name: min_face
        in: query
        description: The smallest face to look for, in pixels. By default the collection's, or else all that can be recognised.
        required: false
        schema:
          type: integer
          format: int32
          maximum: 100000
          minimum: 16
      - name: focal_length
        in: query
        description: Of a depth camera, in pixels, in place of the model's.
        required: false
        schema:
          type: number
          format: float
          maximum: 5000
          minimum: 100
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PictureJson'
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PictureForm'
        required: true
      responses:
        '201':
          description: On disk
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Enrolled'
        '202':
          description: Waiting for an admin's approval
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Enrolled'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/enroll/bulk:
    post:
      tags:
      - subjects
      summary: Stream coefficients into a collection
      description: |-
        One JSON object a line, with no enrolment guards. Batches are stored as they come. After a refusal,
        mend the line that it names and send it all again: what is already there adds nothing.
      operationId: enroll_bulk
      parameters:
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/x-ndjson:
            schema:
              $ref: '#/components/schemas/BulkLine'
        required: true
      responses:
        '201':
          description: On disk
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BulkOutcome'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/enroll/each:
    post:
      tags:
      - recognise
      summary: Add a subject's good pictures, and refuse the odd ones
      description: |-
        Each picture is enrolled by itself. Those that agree with most of the others go first, so that a picture of
        somebody else is the one to be refused, wherever it comes.
      operationId: enroll_each
      parameters:
      - name: subject
        in: query
        required: true
        schema:
          type: string
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      - name: cropped
        in: query
        description: The picture is one face, however tight.
        required: false
        schema:
          type: boolean
      - name: min_face
        in: query
        description: The smallest face to look for, in pixels. By default the collection's, or else all that can be recognised.
        required: false
        schema:
          type: integer
          format: int32
          maximum: 100000
          minimum: 16
      - name: focal_length
        in: query
        description: Of a depth camera, in pixels, in place of the model's.
        required: false
        schema:
          type: number
          format: float
          maximum: 5000
          minimum: 100
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PictureJson'
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PictureForm'
        required: true
      responses:
        '200':
          description: What became of each
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EachOutcome'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/entries:
    get:
      tags:
      - audit
      summary: Report who came in, with each day's first and last entry
      operationId: list_entries
      parameters:
      - name: collection
        in: query
        description: By default every one that the key sees.
        required: false
        schema:
          type: string
      - name: by
        in: query
        required: false
        schema:
          type: string
          enum:
          - person
          - door
      - name: door
        in: query
        required: false
        schema:
          type: string
      - name: key
        in: query
        description: The id of a device's key.
        required: false
        schema:
          type: string
      - name: subject_id
        in: query
        required: false
        schema:
          type: string
      - name: from
        in: query
        required: false
        schema:
          type: string
          description: RFC 3339; or, in the site's time zone, a time with no offset or a plain date. As an end, a date includes its day.
          example: 2027-01-31
      - name: until
        in: query
        required: false
        schema:
          type: string
          description: RFC 3339; or, in the site's time zone, a time with no offset or a plain date. As an end, a date includes its day.
          example: 2027-01-31
      responses:
        '200':
          description: Every row
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Entries'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/entries.csv:
    get:
      tags:
      - audit
      summary: Export that report as CSV, for a spreadsheet
      description: It starts with a byte-order mark. Text that does not start with a letter gets an apostrophe, so that it stays text.
      operationId: export_entries
      parameters:
      - name: collection
        in: query
        description: By default every one that the key sees.
        required: false
        schema:
          type: string
      - name: by
        in: query
        required: false
        schema:
          type: string
          enum:
          - person
          - door
      - name: door
        in: query
        required: false
        schema:
          type: string
      - name: key
        in: query
        description: The id of a device's key.
        required: false
        schema:
          type: string
      - name: subject_id
        in: query
        required: false
        schema:
          type: string
      - name: from
        in: query
        required: false
        schema:
          type: string
          description: RFC 3339; or, in the site's time zone, a time with no offset or a plain date. As an end, a date includes its day.
          example: 2027-01-31
      - name: until
        in: query
        required: false
        schema:
          type: string
          description: RFC 3339; or, in the site's time zone, a time with no offset or a plain date. As an end, a date includes its day.
          example: 2027-01-31
      responses:
        '200':
          description: Every row
          content:
            text/csv:
              schema:
                type: string
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/events:
    get:
      tags:
      - audit
      summary: Follow decisions and changes, as server-sent events
      description: Resumes after `Last-Event-ID`. A door event that is over 10 seconds old is left out.
      operationId: stream_events
      parameters:
      - name: collection
        in: query
        required: false
        schema:
          type: string
      - name: key
        in: query
        description: A key's id.
        required: false
        schema:
          type: string
      - name: kind
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/EventKind'
      - name: Last-Event-ID
        in: header
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: int64
      responses:
        '200':
          description: A stream that does not end
          content:
            text/event-stream:
              schema:
                $ref: '#/components/schemas/Event'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/groups:
    get:
      tags:
      - subjects
      summary: List the groups that anybody is in
      operationId: list_groups
      parameters:
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The groups
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Groups'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/identify:
    post:
      tags:
      - recognise
      summary: Say who is in a picture
      operationId: identify
      parameters:
      - name: top
        in: query
        description: How many candidates to list.
        required: false
        schema:
          type: integer
          default: 5
          maximum: 100
          minimum: 1
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      - name: cropped
        in: query
        description: The picture is one face, however tight.
        required: false
        schema:
          type: boolean
      - name: min_face
        in: query
        description: The smallest face to look for, in pixels. By default the collection's, or else all that can be recognised.
        required: false
        schema:
          type: integer
          format: int32
          maximum: 100000
          minimum: 16
      - name: focal_length
        in: query
        description: Of a depth camera, in pixels, in place of the model's.
        required: false
        schema:
          type: number
          format: float
          maximum: 5000
          minimum: 100
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PictureJson'
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PictureForm'
        required: true
      responses:
        '200':
          description: A decision for each face
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Identified'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/import:
    post:
      tags:
      - subjects
      summary: Preview or apply a staff list
      description: |-
        People are matched by external id, or else by name. Whoever came from an earlier list and is missing from this
        one is disabled. Applying the same list again changes nothing.
      operationId: import_staff_list
      parameters:
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ImportFields'
      responses:
        '200':
          description: What was done, or would be
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ImportOutcome'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/keys:
    get:
      tags:
      - keys
      summary: List keys
      operationId: list_keys
      responses:
        '200':
          description: All that the key sees
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Keys'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - keys
      summary: Make a key
      operationId: create_key
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/KeyFields'
      responses:
        '201':
          description: The key, with its secret
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Key'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/keys/{id}:
    get:
      tags:
      - keys
      summary: Show a key
      operationId: get_key
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The key
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Key'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - keys
      summary: Revoke a key, and the tokens that it made
      operationId: revoke_key
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '204':
          description: Revoked
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    patch:
      tags:
      - keys
      summary: Give a device key another door, and keep its secret
      operationId: change_key
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/KeyChange'
      responses:
        '200':
          description: The key
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Key'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/keys/{id}/rotate:
    post:
      tags:
      - keys
      summary: Give a key a new secret, and end the old one
      operationId: rotate_key
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The key, with its secret
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Key'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models:
    get:
      tags:
      - models
      summary: List models
      operationId: list_models
      responses:
        '200':
          description: All that the key sees
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Models'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - models
      summary: Add a model file
      operationId: add_model
      requestBody:
        content:
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
        required: true
      responses:
        '201':
          description: The model
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models/{id}:
    get:
      tags:
      - models
      summary: Show a model
      operationId: get_model
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The model
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - models
      summary: Delete a model that no collection uses
      operationId: delete_model
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '204':
          description: Deleted
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models/{id}/components/{number}:
    get:
      tags:
      - models
      summary: Draw one eigenface, with zero as mid-grey
      operationId: draw_component
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: number
        in: path
        description: From 1
        required: true
        schema:
          type: integer
          minimum: 0
      responses:
        '200':
          description: The picture
          content:
            image/png:
              schema:
                $ref: '#/components/schemas/File'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models/{id}/face:
    post:
      tags:
      - models
      summary: Draw the face that goes with some coefficients
      operationId: draw_face
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/FaceFields'
      responses:
        '200':
          description: The picture
          content:
            image/png:
              schema:
                $ref: '#/components/schemas/File'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models/{id}/file:
    get:
      tags:
      - models
      summary: Fetch a model's file
      operationId: download_model
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The file
          content:
            application/octet-stream:
              schema:
                $ref: '#/components/schemas/File'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models/{id}/spectrum:
    get:
      tags:
      - models
      summary: Plot the variance of each component
      operationId: plot_spectrum
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The plot
          content:
            image/svg+xml:
              schema:
                type: string
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/pending:
    get:
      tags:
      - subjects
      summary: List the pictures that wait for approval, oldest first
      operationId: list_pending
      parameters:
      - name: collection
        in: query
        required: false
        schema:
          type: string
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          default: 100
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: One page
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PendingPage'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/pending/{id}:
    delete:
      tags:
      - subjects
      summary: Reject and erase a picture that waits
      operationId: reject_pending
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: Erased
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/pending/{id}/approve:
    post:
      tags:
      - subjects
      summary: Make a picture that waits one of its subject's samples
      description: 'Look at it first: whoever it shows gets all that the subject may do.'
      operationId: approve_pending
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: Approved
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/pending/{id}/crop:
    get:
      tags:
      - subjects
      summary: Fetch the crop of a picture that waits
      operationId: get_pending_crop
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The crop
          content:
            image/png:
              schema:
                $ref: '#/components/schemas/File'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/project:
    post:
      tags:
      - pictures
      summary: Give each face's coefficients
      operationId: project
      parameters:
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      - name: cropped
        in: query
        description: The picture is one face, however tight.
        required: false
        schema:
          type: boolean
      - name: min_face
        in: query
        description: The smallest face to look for, in pixels. By default the collection's, or else all that can be recognised.
        required: false
        schema:
          type: integer
          format: int32
          maximum: 100000
          minimum: 16
      - name: focal_length
        in: query
        description: Of a depth camera, in pixels, in place of the model's.
        required: false
        schema:
          type: number
          format: float
          maximum: 5000
          minimum: 100
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PictureJson'
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PictureForm'
        required: true
      responses:
        '200':
          description: The faces
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Projected'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/qr:
    post:
      tags:
      - sign-in
      summary: Draw a link as a QR code, to open a check on a phone
      operationId: draw_qr_code
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/QrFields'
      responses:
        '200':
          description: The code
          content:
            image/svg+xml:
              schema:
                type: string
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/site:
    get:
      tags:
      - doors
      summary: Show the time zone, the holidays and the MQTT broker
      operationId: get_site
      responses:
        '200':
          description: The settings
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Site'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    patch:
      tags:
      - doors
      summary: Change the time zone, the holidays or the MQTT broker
      operationId: change_site
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SiteFields'
      responses:
        '200':
          description: The settings
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Site'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/subjects:
    get:
      tags:
      - subjects
      summary: List subjects, by name
      operationId: list_subjects
      parameters:
      - name: collection
        in: query
        required: false
        schema:
          type: string
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          default: 100
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Parts of a name, a display name or an external id, in any case and with or without accents.
        required: false
        schema:
          type: string
      - name: group
        in: query
        required: false
        schema:
          type: string
      - name: state
        in: query
        required: false
        schema:
          type: string
          enum:
          - active
          - disabled
          - outside_dates
          - no_photo
          - visitor
      responses:
        '200':
          description: One page
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SubjectPage'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - subjects
      summary: Make a subject with no samples
      operationId: create_subject
      parameters:
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SubjectFields'
      responses:
        '201':
          description: The subject
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Subject'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    patch:
      tags:
      - subjects
      summary: 'Change the access of many subjects: all of them, or none'
      operationId: change_subjects
      parameters:
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ManyFields'
      responses:
        '204':
          description: Changed
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/subjects/{subject}:
    get:
      tags:
      - subjects
      summary: Show a subject
      operationId: get_subject
      parameters:
      - name: subject
        in: path
        required: true
        schema:
          type: string
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The subject
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Subject'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - subjects
      summary: Erase a subject and all that is held on it
      operationId: erase_subject
      parameters:
      - name: subject
        in: path
        required: true
        schema:
          type: string
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: Erased
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    patch:
      tags:
      - subjects
      summary: Rename a subject, or change its metadata or access
      operationId: change_subject
      parameters:
      - name: subject
        in: path
        required: true
        schema:
          type: string
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SubjectFields'
      responses:
        '200':
          description: The subject
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Subject'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/subjects/{subject}/enrolled:
    get:
      tags:
      - sign-in
      summary: Say whether a name has a sample
      operationId: is_enrolled
      parameters:
      - name: subject
        in: path
        required: true
        schema:
          type: string
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The answer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Enrolment'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/subjects/{subject}/export:
    get:
      tags:
      - subjects
      summary: Export all that is held on a subject
      operationId: export_subject
      parameters:
      - name: subject
        in: path
        required: true
        schema:
          type: string
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: Everything
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SubjectExport'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/subjects/{subject}/lock:
    delete:
      tags:
      - subjects
      summary: Lift a lock, and forget the failures that led to it
      operationId: unlock_subject
      parameters:
      - name: subject
        in: path
        required: true
        schema:
          type: string
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: Not locked
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/subjects/{subject}/samples:
    get:
      tags:
      - subjects
      summary: List a subject's samples, oldest first
      operationId: list_samples
      parameters:
      - name: subject
        in: path
        required: true
        schema:
          type: string
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The samples
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Samples'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/subjects/{subject}/samples/{sample}:
    delete:
      tags:
      - subjects
      summary: Erase one sample, and those that were learned from it
      operationId: erase_sample
      parameters:
      - name: subject
        in: path
        required: true
        schema:
          type: string
      - name: sample
        in: path
        required: true
        schema:
          type: string
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: Erased
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/subjects/{subject}/samples/{sample}/crop:
    get:
      tags:
      - subjects
      summary: Fetch a sample's crop
      operationId: get_crop
      parameters:
      - name: subject
        in: path
        required: true
        schema:
          type: string
      - name: sample
        in: path
        required: true
        schema:
          type: string
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The crop
          content:
            image/png:
              schema:
                $ref: '#/components/schemas/File'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/tokens:
    post:
      tags:
      - keys
      summary: Make a single-use enrolment token
      operationId: create_token
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TokenFields'
      responses:
        '201':
          description: The token
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Token'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/verify:
    post:
      tags:
      - recognise
      summary: Say whether a picture is of one subject
      description: 429 while the subject is locked. To a device key, a name that nobody has answers like a mismatch.
      operationId: verify
      parameters:
      - name: subject
        in: query
        required: true
        schema:
          type: string
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      - name: cropped
        in: query
        description: The picture is one face, however tight.
        required: false
        schema:
          type: boolean
      - name: min_face
        in: query
        description: The smallest face to look for, in pixels. By default the collection's, or else all that can be recognised.
        required: false
        schema:
          type: integer
          format: int32
          maximum: 100000
          minimum: 16
      - name: focal_length
        in: query
        description: Of a depth camera, in pixels, in place of the model's.
        required: false
        schema:
          type: number
          format: float
          maximum: 5000
          minimum: 100
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PictureJson'
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PictureForm'
        required: true
      responses:
        '200':
          description: The decision
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Verified'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/visitors:
    get:
      tags:
      - visitors
      summary: List the visitors whose groups the key may give
      operationId: list_visitors
      parameters:
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: Today's, and those to come
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Visitors'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - visitors
      summary: Give a visitor a day's access
      description: The visitor is erased when the day ends. A face that is enrolled already is refused.
      operationId: admit_visitor
      parameters:
      - name: name
        in: query
        description: As people see it. It need not be unique.
        required: true
        schema:
          type: string
      - name: groups
        in: query
        description: One group, or a JSON list of them. By default all that the key may give.
        required: false
        schema:
          type: string
      - name: date
        in: query
        description: The day, on the site's calendar. By default today.
        required: false
        schema:
          type: string
          format: date
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      - name: cropped
        in: query
        description: The picture is one face, however tight.
        required: false
        schema:
          type: boolean
      - name: min_face
        in: query
        description: The smallest face to look for, in pixels. By default the collection's, or else all that can be recognised.
        required: false
        schema:
          type: integer
          format: int32
          maximum: 100000
          minimum: 16
      - name: focal_length
        in: query
        description: Of a depth camera, in pixels, in place of the model's.
        required: false
        schema:
          type: number
          format: float
          maximum: 5000
          minimum: 100
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PictureJson'
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PictureForm'
        required: true
      responses:
        '201':
          description: The visitor
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Visitor'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/visitors/{subject}:
    delete:
      tags:
      - visitors
      summary: Erase a visitor before their day ends
      operationId: erase_visitor
      parameters:
      - name: subject
        in: path
        required: true
        schema:
          type: string
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: Erased
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/visits:
    get:
      tags:
      - doors
      summary: List the visits whose faces doors have kept, newest first
      operationId: list_visits
      parameters:
      - name: collection
        in: query
        required: false
        schema:
          type: string
      - name: refused
        in: query
        description: Only those that opened nothing.
        required: false
        schema:
          type: boolean
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          default: 100
          maximum: 1000
          minimum: 1
      - name: after
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: One page
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/VisitPage'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/visits/{id}:
    delete:
      tags:
      - doors
      summary: Erase the face of a visit
      operationId: erase_visit
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: Erased
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/visits/{id}/assign:
    post:
      tags:
      - doors
      summary: Say whose visit it was, which makes its face one of their samples
      description: 'Look at it first: whoever it shows gets all that the subject may do.'
      operationId: assign_visit
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Assignment'
      responses:
        '204':
          description: Assigned
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/visits/{id}/crop:
    get:
      tags:
      - doors
      summary: Fetch the face of a visit
      operationId: get_visit_crop
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: collection
        in: query
        description: The gallery. By default the key's own, or `default`.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The crop
          content:
            image/png:
              schema:
                $ref: '#/components/schemas/File'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/webhooks:
    get:
      tags:
      - audit
      summary: List webhooks
      operationId: list_webhooks
      responses:
        '200':
          description: All that the key sees
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webhooks'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - audit
      summary: Send a collection's events to an address
      operationId: create_webhook
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/WebhookFields'
      responses:
        '201':
          description: The webhook, with its secret
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webhook'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/webhooks/{id}:
    delete:
      tags:
      - audit
      summary: Delete a webhook
      operationId: delete_webhook
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '204':
          description: Deleted
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/whoami:
    get:
      tags:
      - keys
      summary: Say what the caller's key or token is for
      operationId: whoami
      responses:
        '200':
          description: Its terms
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Identity'
        default:
          description: A refusal or a failure
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
components:
  schemas:
    Adopt:
      type: string
      description: When the new model takes over.
      enum:
      - if_better
      - always
      - never
    Assignment:
      type: object
      required:
      - subject
      properties:
        subject:
          type: string
      additionalProperties: false
    AuditEntry:
      type: object
      description: Names are looked up on reading, so an erased person has none.
      required:
      - id
      - time
      - action
      - result
      properties:
        action:
          type: string
        changed_key:
          type:
          - string
          - 'null'
          description: 'Of a change to a key: that key''s name. `detail` is its id.'
        collection:
          type:
          - string
          - 'null'
        detail:
          type:
          - string
          - 'null'
        display_name:
          type:
          - string
          - 'null'
        door:
          type:
          - string
          - 'null'
        external_id:
          type:
          - string
          - 'null'
        id:
          type: integer
          format: int64
        key:
          type:
          - string
          - 'null'
          description: Null for what the service did by itself.
        key_name:
          type:
          - string
          - 'null'
          description: Of a revoked key too.
        liveness:
          type:
          - string
          - 'null'
        method:
          type:
          - string
          - 'null'
        result:
          type: string
          description: '`ok`, a decision''s reason, or a refusal''s code.'
        subject:
          type:
          - string
          - 'null'
        subject_id:
          type:
          - string
          - 'null'
        time:
          $ref: '#/components/schemas/Time'
    AuditPage:
      type: object
      required:
      - entries
      properties:
        entries:
          type: array
          items:
            $ref: '#/components/schemas/AuditEntry'
        next:
          type:
          - integer
          - 'null'
          format: int64
    Bar:
      type: string
      description: Why somebody who is recognised is not allowed.
      enum:
      - disabled
      - dates
      - group
      - schedule
      - locked_down
      - no_card
      - wrong_card
    Broker:
      type: object
      required:
      - url
      properties:
        ca:
          type:
          - string
          - 'null'
          description: 'A certificate in PEM: the only authority to trust for it, in place of the system''s.'
        url:
          type: string
          description: '`mqtt://` or `mqtts://`, with any user and password.'
      additionalProperties: false
    BulkLine:
      type: object
      required:
      - subject
      - model
      - coefficients
      properties:
        coefficients:
          type: array
          items:
            type: number
            format: float
        doubt:
          type:
          - number
          - 'null'
          format: float
        model:
          type: string
        subject:
          type: string
      additionalProperties: false
    BulkOutcome:
      type: object
      required:
      - lines
      - added
      properties:
        added:
          type: integer
          description: Samples that were new.
          minimum: 0
        lines:
          type: integer
          description: Lines that were read, blank ones too.
          minimum: 0
    Candidate:
      type: object
      required:
      - subject
      - mse
      properties:
        mse:
          type: number
          format: float
        subject:
          type: string
    Check:
      type: object
      required:
      - id
      - subject
      - purpose
      - state
      - expires
      properties:
        expires:
          $ref: '#/components/schemas/Time'
        id:
          type: string
        nonce:
          type:
          - string
          - 'null'
        proof:
          type:
          - string
          - 'null'
          description: 'Once it has passed: a JWT that lasts two minutes.'
        purpose:
          $ref: '#/components/schemas/Purpose'
        reason:
          type:
          - string
          - 'null'
          description: Why it failed.
        state:
          $ref: '#/components/schemas/CheckState'
        subject:
          type: string
        token:
          type:
          - string
          - 'null'
          description: For the browser. It is shown only when the check is started.
    CheckFields:
      type: object
      required:
      - subject
      - purpose
      properties:
        collection:
          type:
          - string
          - 'null'
        nonce:
          type:
          - string
          - 'null'
          description: Your own value, such as one kept in the user's session. It comes back in the proof.
        purpose:
          $ref: '#/components/schemas/Purpose'
        seconds:
          type:
          - integer
          - 'null'
          format: int32
          description: 'How long the token lasts: at most 600, or a week to enroll.'
          default: 180
          minimum: 1
        subject:
          type: string
      additionalProperties: false
    CheckState:
      type: string
      enum:
      - open
      - passed
      - failed
      - expired
    CheckStep:
      oneOf:
      - type: object
        required:
        - prompt
        - advice
        - progress
        - state
        properties:
          advice:
            type: string
          progress:
            type: number
            format: float
          prompt:
            $ref: '#/components/schemas/Hint'
          state:
            type: string
            enum:
            - running
      - type: object
        required:
        - state
        properties:
          proof:
            type:
            - string
            - 'null'
          state:
            type: string
            enum:
            - done
      - type: object
        required:
        - reason
        - state
        properties:
          reason:
            type: string
          state:
            type: string
            enum:
            - failed
    Collection:
      type: object
      required:
      - name
      - model
      - false_match_rate
      - keep_crops
      - door_frames
      - learn
      - subjects
      - samples
      - created
      - version
      properties:
        created:
          $ref: '#/components/schemas/Time'
        door_frames:
          type: integer
          format: int32
          minimum: 0
        false_match_rate:
          type: number
          format: double
        keep_crops:
          type: boolean
        learn:
          type: boolean
        min_face:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 0
        model:
          type: string
        name:
          type: string
        samples:
          type: integer
          minimum: 0
        subjects:
          type: integer
          minimum: 0
        threshold:
          type:
          - number
          - 'null'
          format: float
        version:
          type: string
          description: Changes with the settings and the model. In quotes it is the `ETag`, for `If-Match`.
        warning:
          type:
          - string
          - 'null'
          description: Why it lets nobody in, if that is so.
    CollectionFields:
      type: object
      description: What is left out is kept.
      properties:
        door_frames:
          type:
          - integer
          - 'null'
          format: int32
          description: Agreeing frames that identify needs for a door event.
          default: 3
          maximum: 100
          minimum: 1
        false_match_rate:
          type:
          - number
          - 'null'
          format: double
          description: The most often that verify may let a stranger in. Identify may name one ten times as often.
          default: 0.001
          maximum: 0.1
          minimum: 1e-9
        keep_crops:
          type:
          - boolean
          - 'null'
          description: Turning it off erases the crops that there are, and then the model cannot be changed.
        learn:
          type:
          - boolean
          - 'null'
          description: Whether a live visit that clearly matches an enrolled sample adds a sample.
          default: false
        min_face:
          type:
          - integer
          - 'null'
          format: int32
          description: The smallest face to look for, in pixels, where a request or a door does not say. Null clears it.
          maximum: 100000
          minimum: 16
        model:
          type:
          - string
          - 'null'
          description: '`sface`, `built-in` or an id. A new one derives every sample again from its crop, and then takes over at once.'
        threshold:
          type:
          - number
          - 'null'
          format: float
          description: One `mse` for everybody, in place of calibration. Null clears it.
          minimum: 0
      additionalProperties: false
    Collections:
      type: object
      required:
      - collections
      properties:
        collections:
          type: array
          items:
            $ref: '#/components/schemas/Collection'
    Compared:
      type: object
      required:
      - match
      - reason
      properties:
        match:
          type: boolean
        mse:
          type:
          - number
          - 'null'
          format: float
        reason:
          $ref: '#/components/schemas/Reason'
        stress:
          type:
          - number
          - 'null'
          format: float
        threshold:
          type:
          - number
          - 'null'
          format: float
    CredentialFields:
      type: object
      required:
      - number
      properties:
        number:
          type: string
          description: Of a card, or a PIN. It is text, so that leading zeros count.
      additionalProperties: false
    DateOrder:
      type: string
      description: How `03/04/2027` is read.
      enum:
      - day_first
      - month_first
    Day:
      type: string
      enum:
      - mon
      - tue
      - wed
      - thu
      - fri
      - sat
      - sun
      - holiday
    Detected:
      type: object
      required:
      - faces
      properties:
        faces:
          type: array
          items:
            $ref: '#/components/schemas/DetectedFace'
          description: Largest first.
    DetectedFace:
      type: object
      required:
      - box
      - score
      - landmarks
      - quality
      properties:
        box:
          $ref: '#/components/schemas/FaceBox'
        landmarks:
          type: object
          description: '`[x, y]` by name. `left` is the picture''s left.'
          additionalProperties:
            type: array
            items:
              type: number
              format: float
          propertyNames:
            type: string
        quality:
          $ref: '#/components/schemas/Quality'
        score:
          type: number
          format: float
          description: 'From 0 to 1: how surely this is a face.'
    Door:
      type: object
      required:
      - name
      - collection
      - state
      - has_camera
      - rotation
      - groups
      - schedule
      - needs
      - liveness
      - liveness_always
      - prompts
      - keep_visits_days
      - visits
      - warnings
      - created
      properties:
        aspect:
          type:
          - number
          - 'null'
          format: float
        camera:
          type:
          - string
          - 'null'
          description: With `***` for each password. Null to a viewer, like `relay`.
        camera_up:
          type:
          - boolean
          - 'null'
          description: Null without a camera, or until it has been tried.
        collection:
          type: string
        created:
          $ref: '#/components/schemas/Time'
        groups:
          type: array
          items:
            type: string
        has_camera:
          type: boolean
        keep_visits_days:
          type: integer
          format: int32
          minimum: 0
        liveness:
          type: boolean
        liveness_always:
          type: boolean
        min_face:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 0
        name:
          type: string
        needs:
          $ref: '#/components/schemas/Needs'
        prompts:
          type: boolean
        region:
          type:
          - array
          - 'null'
          items:
            type: number
            format: float
        relay:
          oneOf:
          - $ref: '#/components/schemas/Relay'
          - type: 'null'
        rotation:
          type: integer
          format: int32
          minimum: 0
        schedule:
          type: array
          items:
            $ref: '#/components/schemas/Period'
        state:
          $ref: '#/components/schemas/DoorState'
        visits:
          type: array
          items:
            $ref: '#/components/schemas/AuditEntry'
          description: The latest five, newest first.
        warnings:
          type: array
          items:
            type: string
    DoorFields:
      type: object
      description: What is left out is kept, and null clears.
      properties:
        aspect:
          type:
          - number
          - 'null'
          format: float
          description: The true width over the true height, for a stream that is squeezed.
        camera:
          type:
          - string
          - 'null'
          description: An RTSP, MJPEG or snapshot address, with any user and password.
        collection:
          type:
          - string
          - 'null'
        groups:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Let in at any time. With no groups and no schedule, everybody is.
        keep_visits_days:
          type:
          - integer
          - 'null'
          format: int32
          description: For this many days, keep the face of each visit for an admin to review.
          default: 0
          maximum: 30
          minimum: 0
        liveness:
          type:
          - boolean
          - 'null'
          description: Whether the face alone must show life.
          default: true
        liveness_always:
          type:
          - boolean
          - 'null'
          description: Whether a face with a card, or a verified claim, must too.
        min_face:
          type:
          - integer
          - 'null'
          format: int32
          description: In pixels. By default the collection's, or else a sixth of the shorter side of what is watched and at most 180.
          minimum: 0
        needs:
          oneOf:
          - $ref: '#/components/schemas/Needs'
          - type: 'null'
        prompts:
          type:
          - boolean
          - 'null'
          description: 'For a door with a screen: ask for moves at random, in place of any turn.'
        region:
          type:
          - array
          - 'null'
          items:
            type: number
            format: float
          description: 'The part to watch: left, top, width and height, as shares of the upright picture.'
          maxItems: 4
          minItems: 4
        relay:
          oneOf:
          - $ref: '#/components/schemas/Relay'
          - type: 'null'
        rotation:
          type:
          - integer
          - 'null'
          format: int32
          description: Degrees clockwise that make the picture upright.
          minimum: 0
        schedule:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Period'
      additionalProperties: false
    DoorState:
      type: string
      enum:
      - normal
      - held_open
      - locked_down
    Doors:
      type: object
      required:
      - doors
      properties:
        doors:
          type: array
          items:
            $ref: '#/components/schemas/Door'
    EachOutcome:
      type: object
      required:
      - pictures
      properties:
        pictures:
          type: array
          items:
            $ref: '#/components/schemas/PictureOutcome'
          description: In the order that they were sent.
    Effect:
      type: string
      enum:
      - added
      - changed
      - disabled
      - unchanged
      - skipped
    Enrolled:
      type: object
      required:
      - subject
      - samples
      - pending
      properties:
        pending:
          type: boolean
          description: Whether they wait for an admin's approval, and match nobody until then.
        samples:
          type: array
          items:
            $ref: '#/components/schemas/EnrolledSample'
        subject:
          type: string
    EnrolledSample:
      type: object
      required:
      - id
      properties:
        box:
          oneOf:
          - $ref: '#/components/schemas/FaceBox'
          - type: 'null'
        id:
          type: string
    Enrolment:
      type: object
      required:
      - enrolled
      properties:
        enrolled:
          type: boolean
    Entries:
      type: object
      required:
      - time_zone
      - kept_since
      - rows
      properties:
        kept_since:
          $ref: '#/components/schemas/Time'
          description: The audit trail holds nothing from before this.
        rows:
          type: array
          items:
            $ref: '#/components/schemas/EntryRow'
        time_zone:
          type: string
          description: The site's, in which days begin and end.
    EntryRow:
      type: object
      description: One person's day. An erased person has only an id.
      required:
      - date
      - doors
      - first
      - last
      - entries
      properties:
        date:
          type: string
          format: date
        display_name:
          type:
          - string
          - 'null'
        doors:
          type: array
          items:
            type: string
        entries:
          type: integer
          minimum: 0
        external_id:
          type:
          - string
          - 'null'
        first:
          $ref: '#/components/schemas/Time'
        last:
          $ref: '#/components/schemas/Time'
        subject:
          type:
          - string
          - 'null'
        subject_id:
          type:
          - string
          - 'null'
    Event:
      type: object
      description: An audit row with its names looked up, as the stream and webhooks send it.
      required:
      - id
      - type
      - time
      - action
      - result
      properties:
        action:
          type: string
        changed_key:
          type:
          - string
          - 'null'
          description: 'Of a change to a key: that key''s name. `detail` is its id.'
        collection:
          type:
          - string
          - 'null'
        detail:
          type:
          - string
          - 'null'
          description: Why it was refused or failed; of a prompt, its words.
        display_name:
          type:
          - string
          - 'null'
        door:
          type:
          - string
          - 'null'
        external_id:
          type:
          - string
          - 'null'
        id:
          type: integer
          format: int64
        key:
          type:
          - string
          - 'null'
          description: The key's id.
        key_name:
          type:
          - string
          - 'null'
        liveness:
          type:
          - string
          - 'null'
          description: 'Of a visit: `turn`, `prompts`, `depth`, `not_checked` or `not_shown`.'
        method:
          type:
          - string
          - 'null'
          description: 'Of a visit: `face`, `card_and_face`, `verify` or `admin`.'
        result:
          type: string
        subject:
          type:
          - string
          - 'null'
          description: Null once the subject is erased.
        subject_id:
          type:
          - string
          - 'null'
        time:
          type: string
          format: date-time
        type:
          $ref: '#/components/schemas/EventKind'
    EventKind:
      type: string
      enum:
      - door
      - decision
      - notice
      - prompt
      - change
    ExportedCrop:
      type: object
      required:
      - id
      - created
      - crop
      properties:
        created:
          $ref: '#/components/schemas/Time'
        crop:
          type: string
          description: A PNG file in base64.
        id:
          type: string
    ExportedSample:
      allOf:
      - $ref: '#/components/schemas/Sample'
      - type: object
        required:
        - coefficients
        - doubt
        properties:
          coefficients:
            type: array
            items:
              type: number
              format: float
          crop:
            type:
            - string
            - 'null'
            description: A PNG file in base64.
          doubt:
            type: number
            format: float
    FaceBox:
      type: object
      description: In pixels of the upright picture.
      required:
      - x
      - y
      - width
      - height
      properties:
        height:
          type: integer
          format: int32
          minimum: 0
        width:
          type: integer
          format: int32
          minimum: 0
        x:
          type: integer
          format: int32
          minimum: 0
        y:
          type: integer
          format: int32
          minimum: 0
    FaceFields:
      type: object
      properties:
        coefficients:
          type: array
          items:
            type: number
            format: float
          description: The leading ones; the rest count as zero. With none, the mean face.
      additionalProperties: false
    Failing:
      type: object
      description: One of `door`, `key_name` and `subject` is set.
      required:
      - advice
      properties:
        advice:
          type: string
        door:
          type:
          - string
          - 'null'
        key_name:
          type:
          - string
          - 'null'
          description: Of a key that names no door.
        subject:
          type:
          - string
          - 'null'
    File:
      type: string
      format: binary
    Forecast:
      type: object
      description: Enrolled pictures, verified against each other. Later probes differ more, so `fnmr` is a floor.
      required:
      - false_match_rate
      - fmr
      - fnmr
      properties:
        false_match_rate:
          type: number
          format: double
        fmr:
          $ref: '#/components/schemas/Rate'
        fnmr:
          $ref: '#/components/schemas/Rate'
        thresholds:
          oneOf:
          - $ref: '#/components/schemas/Thresholds'
          - type: 'null'
    Groups:
      type: object
      required:
      - groups
      properties:
        groups:
          type: array
          items:
            type: string
    Health:
      type: object
      required:
      - collection
      - examined
      - warnings
      - current
      - alternatives
      - failing
      - look_alikes
      - needs_better_photo
      - probes
      properties:
        alternatives:
          type: array
          items:
            $ref: '#/components/schemas/Forecast'
          description: What other false-match rates would do.
        collection:
          $ref: '#/components/schemas/Collection'
        current:
          $ref: '#/components/schemas/Forecast'
        examined:
          type: integer
          description: 'The subjects that the figures come from: all, or a sample of 1000.'
          minimum: 0
        failing:
          type: array
          items:
            $ref: '#/components/schemas/Failing'
          description: The doors and people that real visits of the last two weeks keep failing for.
        look_alikes:
          type: array
          items:
            $ref: '#/components/schemas/LookAlike'
        needs_better_photo:
          type: array
          items:
            $ref: '#/components/schemas/Need'
        probes:
          type: integer
          format: int64
          description: Probes that this process has seen since it loaded the collection.
          minimum: 0
        recommendation:
          type:
          - string
          - 'null'
          description: Nothing is wrong, but this would be better.
        warnings:
          type: array
          items:
            type: string
          description: Each says what to do.
    Hint:
      type: string
      enum:
      - look_ahead
      - turn_head
      - turn_left
      - turn_right
      - look_up
      - look_down
      - show_card
      - come_closer
      - add_light
      - hold_still
      - uncover_face
      - one_at_a_time
    Identified:
      type: object
      required:
      - faces
      properties:
        door:
          oneOf:
          - $ref: '#/components/schemas/Visit'
            description: For devices.
          - type: 'null'
        faces:
          type: array
          items:
            $ref: '#/components/schemas/IdentifiedFace'
          description: Largest first.
    IdentifiedFace:
      type: object
      required:
      - reason
      properties:
        advice:
          type:
          - string
          - 'null'
          description: 'For `low_quality`: what to change.'
        box:
          oneOf:
          - $ref: '#/components/schemas/FaceBox'
          - type: 'null'
        candidates:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Candidate'
          description: 'For admins: nearest first.'
        reason:
          $ref: '#/components/schemas/Reason'
        subject:
          type:
          - string
          - 'null'
          description: Null unless the reason is `match`.
        threshold:
          type:
          - number
          - 'null'
          format: float
          description: 'For admins: the nearest candidate''s.'
    Identity:
      type: object
      required:
      - groups
      - time_zone
      properties:
        collection:
          type:
          - string
          - 'null'
        groups:
          type: array
          items:
            type: string
        role:
          oneOf:
          - $ref: '#/components/schemas/Role'
            description: Null for an enrolment token.
          - type: 'null'
        subject:
          type:
          - string
          - 'null'
          description: Whom a token enrolls.
        time_zone:
          type: string
          description: The site's, in which plain dates are read.
    ImportFields:
      type: object
      required:
      - file
      properties:
        apply:
          type: boolean
          description: Otherwise nothing changes, and the reply is a preview.
        columns:
          type: object
          description: 'For each field that the headings do not settle: its column''s heading or number from 1, or null for none.'
          additionalProperties:
            type:
            - string
            - 'null'
          propertyNames:
            type: string
            description: What a column can mean.
            enum:
            - external_id
            - name
            - first_name
            - last_name
            - department
            - groups
            - valid_from
            - valid_until
            - status
            - photo
        dates:
          oneOf:
          - $ref: '#/components/schemas/DateOrder'
            description: Needed only if no date of the list shows it.
          - type: 'null'
        file:
          type: string
          description: A CSV or XLSX file, in base64.
        partial:
          type: boolean
          description: The list has only some people, so nobody is disabled for being missing from it.
        photos:
          type: array
          items:
            type: string
          description: The paths of the pictures that go with the list. The reply says whose each is.
      additionalProperties: false
    ImportOutcome:
      type: object
      required:
      - headings
      - columns
      - problems
      - notes
      - people
      - unmatched_photos
      properties:
        columns:
          type: object
          description: The number of each field's column, from 1.
          additionalProperties:
            type: integer
            minimum: 0
          propertyNames:
            type: string
            description: What a column can mean.
            enum:
            - external_id
            - name
            - first_name
            - last_name
            - department
            - groups
            - valid_from
            - valid_until
            - status
            - photo
        headings:
          type: array
          items:
            type: string
        notes:
          type: array
          items:
            type: string
          description: The rows that were passed over.
        people:
          type: array
          items:
            $ref: '#/components/schemas/ImportedPerson'
          description: The list's people in its order, and then the leavers.
        problems:
          type: array
          items:
            type: string
          description: While there are any, it cannot be applied.
        unmatched_photos:
          type: array
          items:
            type: string
          description: The paths that are nobody's, or could be of two people.
    ImportedPerson:
      type: object
      required:
      - subject
      - effect
      - changes
      - disabled
      - samples
      - photos
      properties:
        changes:
          type: array
          items:
            type: string
          description: For people to read.
        disabled:
          type: boolean
        display_name:
          type:
          - string
          - 'null'
        effect:
          $ref: '#/components/schemas/Effect'
        external_id:
          type:
          - string
          - 'null'
        photos:
          type: array
          items:
            type: string
          description: The paths to enroll for them.
        samples:
          type: integer
          description: How many they have so far.
          minimum: 0
        subject:
          type: string
    Job:
      type: object
      required:
      - id
      - state
      - recipe
      - adopt
      - purge
      - stage
      - progress
      - adopted
      properties:
        adopt:
          $ref: '#/components/schemas/Adopt'
        adopted:
          type: boolean
        components:
          type:
          - integer
          - 'null'
          minimum: 0
        error:
          type:
          - string
          - 'null'
        id:
          type: string
        model:
          type:
          - string
          - 'null'
          description: The new model's id.
        note:
          type:
          - string
          - 'null'
          description: Why it did not take over, or what to know now that it has.
        progress:
          type: number
          format: float
          description: From 0 to 1.
        purge:
          type: boolean
          description: Whether models that learned from erased people are deleted afterwards.
        recipe:
          type: string
        stage:
          type: string
        state:
          $ref: '#/components/schemas/JobState'
        validation:
          oneOf:
          - $ref: '#/components/schemas/Validation'
          - type: 'null'
    JobState:
      type: string
      enum:
      - running
      - done
      - failed
      - cancelled
    Key:
      type: object
      required:
      - id
      - name
      - role
      - groups
      - created
      properties:
        collection:
          type:
          - string
          - 'null'
        created:
          $ref: '#/components/schemas/Time'
        door:
          type:
          - string
          - 'null'
        expires:
          oneOf:
          - $ref: '#/components/schemas/Time'
          - type: 'null'
        groups:
          type: array
          items:
            type: string
        id:
          type: string
        key:
          type:
          - string
          - 'null'
          description: The secret. It is shown only when it is made.
        last_used:
          oneOf:
          - $ref: '#/components/schemas/Time'
          - type: 'null'
        name:
          type: string
        rate_limit:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 0
        role:
          $ref: '#/components/schemas/Role'
    KeyChange:
      type: object
      required:
      - door
      properties:
        door:
          type:
          - string
          - 'null'
          description: Null gives it the default rule again.
      additionalProperties: false
    KeyFields:
      type: object
      required:
      - name
      - role
      properties:
        collection:
          type:
          - string
          - 'null'
          description: The only collection that it sees. By default the maker's, if that is bound.
        door:
          type:
          - string
          - 'null'
          description: 'For a device: it follows this door''s rule, and works its relay.'
        expires:
          oneOf:
          - $ref: '#/components/schemas/When'
          - type: 'null'
        groups:
          type: array
          items:
            type: string
          description: A device lets in only members of these groups. Reception puts visitors in them.
        name:
          type: string
        rate_limit:
          type:
          - integer
          - 'null'
          format: int32
          description: Requests a second. By default 60 for a device, and no limit otherwise.
          minimum: 1
        role:
          $ref: '#/components/schemas/Role'
      additionalProperties: false
    Keys:
      type: object
      required:
      - keys
      - revoked
      properties:
        keys:
          type: array
          items:
            $ref: '#/components/schemas/Key'
        revoked:
          type: array
          items:
            $ref: '#/components/schemas/RevokedKey'
          description: Those that the audit trail may still name, the latest first.
    LookAlike:
      type: object
      required:
      - subjects
      - mse
      - threshold
      properties:
        mse:
          type: number
          format: float
        subjects:
          type: array
          items:
            type: string
        threshold:
          type: number
          format: float
    ManyFields:
      type: object
      description: What is left out is kept, and null clears a time.
      required:
      - subjects
      properties:
        add_groups:
          type: array
          items:
            type: string
        disabled:
          type:
          - boolean
          - 'null'
        remove_groups:
          type: array
          items:
            type: string
        subjects:
          type: array
          items:
            type: string
          description: Their names. At most 10,000.
        valid_from:
          oneOf:
          - $ref: '#/components/schemas/When'
          - type: 'null'
        valid_until:
          oneOf:
          - $ref: '#/components/schemas/When'
          - type: 'null'
      additionalProperties: false
    Model:
      type: object
      required:
      - id
      - recipe
      - components
      - people
      - pictures
      - built_in
      - source
      - erased_subjects
      - used_by
      - created
      properties:
        built_in:
          type: boolean
        calibration:
          type:
          - object
          - 'null'
          description: The named parameters behind its thresholds. Only when one model is shown or added.
          additionalProperties:
            type: number
            format: float
          propertyNames:
            type: string
        components:
          type: integer
          minimum: 0
        created:
          $ref: '#/components/schemas/Time'
        deviations:
          type:
          - array
          - 'null'
          items:
            type: number
            format: float
          description: The deviation of each coefficient. Only when one model is shown or added, and not for `sface`.
        drawn_components:
          type:
          - integer
          - 'null'
          description: How many of the leading components its pictures can show. Only when one model is shown or added.
          minimum: 0
        erased_subjects:
          type: integer
          format: int64
          description: How many of those people have been erased since. Purge the collection to forget them.
        id:
          type: string
          description: The start of the file's checksum.
        people:
          type: integer
          description: That it was trained on.
          minimum: 0
        pictures:
          type: integer
          minimum: 0
        recipe:
          type: string
        source:
          $ref: '#/components/schemas/ModelSource'
        trained_on:
          type:
          - string
          - 'null'
          description: The collection whose crops it learned from.
        used_by:
          type: array
          items:
            type: string
        warning:
          type:
          - string
          - 'null'
          description: Why it matches nobody unless a threshold is fixed. Only when one model is shown or added.
    ModelSource:
      type: string
      enum:
      - built_in
      - earlier_built_in
      - sface
      - trained
      - uploaded
    Models:
      type: object
      required:
      - models
      properties:
        models:
          type: array
          items:
            $ref: '#/components/schemas/Model'
    Need:
      type: object
      required:
      - subject
      - advice
      properties:
        advice:
          type: string
        subject:
          type: string
    Needs:
      type: string
      enum:
      - face
      - card_and_face
    PendingPage:
      type: object
      required:
      - samples
      properties:
        next:
          type:
          - string
          - 'null'
        samples:
          type: array
          items:
            $ref: '#/components/schemas/PendingSample'
    PendingSample:
      type: object
      required:
      - id
      - subject
      - key
      - created
      properties:
        created:
          $ref: '#/components/schemas/Time'
        id:
          type: string
        key:
          type: string
          description: The id of the key that offered it.
        key_name:
          type:
          - string
          - 'null'
        subject:
          type: string
    Period:
      type: object
      description: Hours of each week in which some groups are let in, on the site's clock.
      required:
      - days
      - from
      - until
      properties:
        days:
          type: array
          items:
            $ref: '#/components/schemas/Day'
          description: The days that it starts on. A holiday is none of the others.
        from:
          $ref: '#/components/schemas/TimeOfDay'
        groups:
          type: array
          items:
            type: string
          description: With none, everybody.
        until:
          $ref: '#/components/schemas/TimeOfDay'
          description: One that is not after `from` is on the next day.
      additionalProperties: false
    PictureForm:
      type: object
      properties:
        image:
          type: string
          format: binary
        images:
          type: array
          items:
            type: string
            format: binary
          description: Several, for enroll and compare.
    PictureJson:
      type: object
      description: Pictures in base64 or as data URIs. From an admin, enroll, identify and verify take what project gave instead.
      properties:
        coefficients:
          type:
          - array
          - 'null'
          items:
            type: number
            format: float
        doubt:
          type:
          - number
          - 'null'
          format: float
        image:
          type:
          - string
          - 'null'
        images:
          type:
          - array
          - 'null'
          items:
            type: string
        model:
          type:
          - string
          - 'null'
    PictureOutcome:
      type: object
      description: It has either a sample or a problem.
      required:
      - pending
      properties:
        pending:
          type: boolean
        problem:
          oneOf:
          - $ref: '#/components/schemas/Problem'
          - type: 'null'
        sample:
          oneOf:
          - $ref: '#/components/schemas/EnrolledSample'
          - type: 'null'
    Pose:
      type: object
      description: 'In degrees: toward the picture''s right, downward, and clockwise.'
      required:
      - yaw
      - pitch
      - roll
      properties:
        pitch:
          type: number
          format: float
        roll:
          type: number
          format: float
        yaw:
          type: number
          format: float
    Problem:
      type: object
      required:
      - title
      - status
      - code
      - detail
      properties:
        boxes:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/FaceBox'
          description: For `several_faces`.
        code:
          type: string
          description: Stable, for programs.
        detail:
          type: string
          description: What to do about it.
        picture:
          type:
          - integer
          - 'null'
          format: int32
          description: Which of several pictures, from 0.
          minimum: 0
        status:
          type: integer
          format: int32
          minimum: 0
        subject:
          type:
          - string
          - 'null'
          description: 'For `duplicate_face`, to admins: whom the face matches.'
        title:
          type: string
    Projected:
      type: object
      required:
      - model
      - faces
      properties:
        faces:
          type: array
          items:
            $ref: '#/components/schemas/ProjectedFace'
        model:
          type: string
    ProjectedFace:
      type: object
      required:
      - box
      - coefficients
      - doubt
      - residual
      properties:
        box:
          $ref: '#/components/schemas/FaceBox'
        coefficients:
          type: array
          items:
            type: number
            format: float
        doubt:
          type: number
          format: float
          description: 'From 0 to 1: how much was hidden or poor. Send it back with the coefficients.'
        residual:
          type: number
          format: float
          description: The mean squared distance from the model's subspace.
    Purpose:
      type: string
      enum:
      - enroll
      - verify
    QrFields:
      type: object
      required:
      - text
      properties:
        text:
          type: string
      additionalProperties: false
    Quality:
      type: object
      required:
      - score
      - size
      - sharpness
      - exposure
      - pose
      properties:
        advice:
          type:
          - string
          - 'null'
          description: What to change before enrolling; null when the face is good enough.
        exposure:
          type: number
          format: float
          description: The mean grey level, from 0 to 1.
        pose:
          $ref: '#/components/schemas/Pose'
        score:
          type: number
          format: float
          description: From 0 to 1; lower scores go with more errors.
        sharpness:
          type: number
          format: float
          description: Near 1 when crisp, and toward 0 when blurred.
        size:
          type: number
          format: float
          description: The face's width in pixels.
    Rate:
      type: object
      description: A share of trials, with its 95% interval.
      required:
      - low
      - high
      - trials
      properties:
        high:
          type: number
          format: double
        low:
          type: number
          format: double
        rate:
          type:
          - number
          - 'null'
          format: double
        trials:
          type: integer
          minimum: 0
    Reason:
      type: string
      description: Why a face was let in, or was not.
      enum:
      - match
      - no_match
      - ambiguous
      - low_quality
      - no_face
      - not_allowed
      - locked
      - several_faces
      - not_live
    Relay:
      type: object
      description: 'What opens a door: an HTTP call to `url`, or an MQTT message to `topic`.'
      properties:
        body:
          type:
          - string
          - 'null'
          default: null
        headers:
          type: object
          default: {}
          additionalProperties:
            type: string
          propertyNames:
            type: string
        lock:
          oneOf:
          - $ref: '#/components/schemas/Relock'
            description: A second call, which locks again. It has the method and headers of the first.
          - type: 'null'
          default: null
        method:
          type:
          - string
          - 'null'
          description: By default GET, or POST with a body.
          default: null
        topic:
          type:
          - string
          - 'null'
          default: null
        url:
          type:
          - string
          - 'null'
          default: null
      additionalProperties: false
    Relock:
      type: object
      description: What is left out is as in the call that opens.
      properties:
        body:
          type:
          - string
          - 'null'
          default: null
        seconds:
          type:
          - integer
          - 'null'
          format: int32
          description: How long the door stays unlocked. By default 5.
          default: null
          minimum: 0
        topic:
          type:
          - string
          - 'null'
          default: null
        url:
          type:
          - string
          - 'null'
          default: null
      additionalProperties: false
    RevokedKey:
      type: object
      required:
      - id
      - name
      - role
      - revoked
      properties:
        id:
          type: string
        name:
          type: string
        revoked:
          $ref: '#/components/schemas/Time'
        role:
          $ref: '#/components/schemas/Role'
    Role:
      type: string
      enum:
      - admin
      - enroll
      - device
      - viewer
      - sign_in
      - reception
      - trainer
    Sample:
      type: object
      required:
      - id
      - created
      - learned
      properties:
        box:
          oneOf:
          - $ref: '#/components/schemas/FaceBox'
            description: In the picture that was sent; null for coefficients.
          - type: 'null'
        created:
          $ref: '#/components/schemas/Time'
        id:
          type: string
        learned:
          type: boolean
          description: Whether it came from a live visit, and not from an enrolment.
    Samples:
      type: object
      required:
      - samples
      properties:
        samples:
          type: array
          items:
            $ref: '#/components/schemas/Sample'
    Site:
      type: object
      required:
      - time_zone
      - holidays
      properties:
        holidays:
          type: array
          items:
            type: string
        mqtt:
          oneOf:
          - $ref: '#/components/schemas/Broker'
            description: With `***` for its password.
          - type: 'null'
        mqtt_error:
          type:
          - string
          - 'null'
          description: Why the service is not connected to the broker.
        time_zone:
          type: string
    SiteFields:
      type: object
      description: What is left out is kept, and null clears.
      properties:
        holidays:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Dates, such as `2027-12-25`.
        mqtt:
          oneOf:
          - $ref: '#/components/schemas/Broker'
          - type: 'null'
        time_zone:
          type:
          - string
          - 'null'
          description: Such as `Europe/Berlin`. By default the machine's.
      additionalProperties: false
    StateFields:
      type: object
      required:
      - state
      properties:
        state:
          $ref: '#/components/schemas/DoorState'
      additionalProperties: false
    Subject:
      type: object
      required:
      - subject
      - id
      - metadata
      - samples
      - disabled
      - visitor
      - groups
      - credentials
      - created
      properties:
        created:
          $ref: '#/components/schemas/Time'
        credentials:
          type: integer
          description: How many cards and PINs it has.
          minimum: 0
        disabled:
          type: boolean
        display_name:
          type:
          - string
          - 'null'
        expires:
          oneOf:
          - $ref: '#/components/schemas/Time'
            description: When the subject will be erased.
          - type: 'null'
        external_id:
          type:
          - string
          - 'null'
        groups:
          type: array
          items:
            type: string
        id:
          type: string
          description: As the audit trail has it.
        locked_until:
          oneOf:
          - $ref: '#/components/schemas/Time'
          - type: 'null'
        metadata:
          type: object
        samples:
          type: integer
          minimum: 0
        subject:
          type: string
        valid_from:
          oneOf:
          - $ref: '#/components/schemas/Time'
          - type: 'null'
        valid_until:
          oneOf:
          - $ref: '#/components/schemas/Time'
          - type: 'null'
        visitor:
          type: boolean
    SubjectExport:
      type: object
      required:
      - subject
      - model
      - samples
      - pending
      - visits
      - trained_models
      - audit
      properties:
        audit:
          type: array
          items:
            $ref: '#/components/schemas/AuditEntry'
        model:
          type: string
          description: The model that the coefficients are of.
        pending:
          type: array
          items:
            $ref: '#/components/schemas/ExportedCrop'
          description: Pictures that wait for approval.
        samples:
          type: array
          items:
            $ref: '#/components/schemas/ExportedSample'
        subject:
          $ref: '#/components/schemas/Subject'
        trained_models:
          type: array
          items:
            type: string
          description: Models that learned from this person.
        visits:
          type: array
          items:
            $ref: '#/components/schemas/ExportedCrop'
          description: The visits that doors keep.
    SubjectFields:
      type: object
      description: What is left out is kept, and null clears.
      properties:
        credentials:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The numbers of all its cards, and its PINs. Only their keyed hashes are stored.
        disabled:
          type:
          - boolean
          - 'null'
        display_name:
          type:
          - string
          - 'null'
          description: What people see. Two subjects may share one.
        expires:
          oneOf:
          - $ref: '#/components/schemas/When'
          - type: 'null'
        external_id:
          type:
          - string
          - 'null'
          description: Such as a staff number. It is unique in its collection.
        groups:
          type:
          - array
          - 'null'
          items:
            type: string
        metadata:
          type:
          - object
          - 'null'
          description: Replaces the metadata whole. At most 64 KiB.
        subject:
          type:
          - string
          - 'null'
          description: 'The name: needed to make a subject, and a new one renames it.'
        valid_from:
          oneOf:
          - $ref: '#/components/schemas/When'
          - type: 'null'
        valid_until:
          oneOf:
          - $ref: '#/components/schemas/When'
          - type: 'null'
      additionalProperties: false
    SubjectPage:
      type: object
      required:
      - subjects
      properties:
        next:
          type:
          - string
          - 'null'
        subjects:
          type: array
          items:
            $ref: '#/components/schemas/Subject'
    Thresholds:
      type: object
      required:
      - least
      - median
      - greatest
      properties:
        greatest:
          type: number
          format: float
        least:
          type: number
          format: float
        median:
          type: number
          format: float
    Time:
      type: string
      format: date-time
      description: RFC 3339, with an offset.
    TimeOfDay:
      type: string
      description: From `00:00` to `24:00`.
      example: 18:00
    Token:
      type: object
      required:
      - token
      - expires
      properties:
        expires:
          $ref: '#/components/schemas/Time'
        token:
          type: string
          description: Goes where a key does. It can detect, and enroll its subject once.
    TokenFields:
      type: object
      required:
      - subject
      properties:
        collection:
          type:
          - string
          - 'null'
        seconds:
          type:
          - integer
          - 'null'
          format: int32
          description: How long it lasts.
          default: 600
          maximum: 86400
          minimum: 1
        subject:
          type: string
      additionalProperties: false
    TrainingFields:
      type: object
      properties:
        adopt:
          $ref: '#/components/schemas/Adopt'
        components:
          type:
          - integer
          - 'null'
          maximum: 4096
          minimum: 1
        recipe:
          type:
          - string
          - 'null'
          description: By default, the present model's.
      additionalProperties: false
    Validation:
      type: object
      description: Equal error rates on people whom neither model has learned from.
      required:
      - current_eer
      - new_eer
      - genuine
      properties:
        current_eer:
          type: number
          format: double
        genuine:
          type: integer
          description: Same-person comparisons.
          minimum: 0
        new_eer:
          type: number
          format: double
    Verified:
      type: object
      required:
      - match
      - reason
      properties:
        advice:
          type:
          - string
          - 'null'
          description: 'For `low_quality`: what to change.'
        door:
          oneOf:
          - $ref: '#/components/schemas/Visit'
            description: For a key that names a door.
          - type: 'null'
        match:
          type: boolean
        mse:
          type:
          - number
          - 'null'
          format: float
          description: For admins. A match needs `mse <= threshold`.
        reason:
          $ref: '#/components/schemas/Reason'
        threshold:
          type:
          - number
          - 'null'
          format: float
    Visit:
      type: object
      description: What has become of the visit that this frame is part of. A face that matches may be a photo, so act on this.
      required:
      - opened
      properties:
        advice:
          type:
          - string
          - 'null'
        detail:
          oneOf:
          - $ref: '#/components/schemas/Bar'
            description: 'For `not_allowed`: why.'
          - type: 'null'
        opened:
          type: boolean
          description: True from the frame that opens the door until the visit ends.
        prompt:
          oneOf:
          - $ref: '#/components/schemas/Hint'
            description: What the person should do, as a code and in words.
          - type: 'null'
        reason:
          oneOf:
          - $ref: '#/components/schemas/Reason'
            description: Null until there is enough to decide on.
          - type: 'null'
        subject:
          type:
          - string
          - 'null'
          description: Once it has opened.
    VisitPage:
      type: object
      required:
      - visits
      properties:
        next:
          type:
          - string
          - 'null'
        visits:
          type: array
          items:
            $ref: '#/components/schemas/Visit'
    Visitor:
      type: object
      required:
      - subject
      - groups
      properties:
        display_name:
          type:
          - string
          - 'null'
        expires:
          oneOf:
          - $ref: '#/components/schemas/Time'
            description: When they are erased.
          - type: 'null'
        groups:
          type: array
          items:
            type: string
        subject:
          type: string
          description: The unique name that the service has given them.
        valid_from:
          oneOf:
          - $ref: '#/components/schemas/Time'
          - type: 'null'
    Visitors:
      type: object
      required:
      - visitors
      properties:
        visitors:
          type: array
          items:
            $ref: '#/components/schemas/Visitor'
    Webhook:
      type: object
      required:
      - id
      - collection
      - url
      - kinds
      - keys
      - created
      properties:
        ca:
          type:
          - string
          - 'null'
          description: The only authority that is trusted for it, in place of the system's.
        collection:
          type: string
        created:
          $ref: '#/components/schemas/Time'
        id:
          type: string
        keys:
          type: array
          items:
            type: string
        kinds:
          type: array
          items:
            $ref: '#/components/schemas/EventKind'
        last_error:
          type:
          - string
          - 'null'
          description: Why the latest delivery failed. Null once one succeeds.
        last_error_time:
          oneOf:
          - $ref: '#/components/schemas/Time'
          - type: 'null'
        secret:
          type:
          - string
          - 'null'
          description: Signs each delivery. It is shown only when the webhook is made.
        url:
          type: string
    WebhookFields:
      type: object
      required:
      - url
      properties:
        ca:
          type:
          - string
          - 'null'
          description: 'A certificate in PEM: the only authority to trust for this receiver, in place of the system''s.'
        collection:
          type:
          - string
          - 'null'
        keys:
          type: array
          items:
            type: string
          description: Only the events of these keys, by id.
        kinds:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/EventKind'
          description: By default, `door` alone.
        url:
          type: string
      additionalProperties: false
    Webhooks:
      type: object
      required:
      - webhooks
      properties:
        webhooks:
          type: array
          items:
            $ref: '#/components/schemas/Webhook'
    When:
      type: string
      description: RFC 3339; or, in the site's time zone, a time with no offset or a plain date. As an end, a date includes its day.
      example: 2027-01-31
  securitySchemes:
    key:
      type: http
      scheme: bearer
security:
- key: []
