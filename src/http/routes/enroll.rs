use super::prelude::*;
use crate::http::request::{Enroller, Look, MAX_PICTURES, PictureTaker, Upload};
use crate::service::enrolment::{self, Enrolment, Source};
use engine::imaging::Point;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(enroll)).routes(routes!(enroll_each))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct EnrollOptions {
    /// Any name of up to 256 characters. A token needs none.
    subject: Option<String>,
    /// `X,Y`: a point on the face to take, in place of the dominant one.
    at: Option<String>,
    /// For admins: pass `low_quality`, `face_mismatch` and `duplicate_face`.
    #[serde(default)]
    force: bool,
}

#[derive(Serialize, ToSchema)]
struct Enrolled {
    subject: String,
    samples: Vec<EnrolledSample>,
    /// Whether they wait for an admin's approval, and match nobody until then.
    pending: bool,
}

#[derive(Serialize, ToSchema)]
struct EnrolledSample {
    id: String,
    r#box: Option<FaceBox>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct EachOptions {
    subject: String,
}

#[derive(Serialize, ToSchema)]
struct EachOutcome {
    /// In the order that they were sent.
    pictures: Vec<PictureOutcome>,
}

/// It has either a sample or a problem.
#[derive(Serialize, ToSchema)]
struct PictureOutcome {
    sample: Option<EnrolledSample>,
    pending: bool,
    problem: Option<Problem>,
}

impl From<enrolment::Stored> for EnrolledSample {
    fn from(sample: enrolment::Stored) -> Self {
        Self { id: sample.id, r#box: sample.bounds.map(Into::into) }
    }
}

impl From<Result<enrolment::Enrolled, Error>> for PictureOutcome {
    fn from(outcome: Result<enrolment::Enrolled, Error>) -> Self {
        match outcome {
            Ok(mut enrolled) => {
                Self { sample: enrolled.samples.pop().map(Into::into), pending: enrolled.is_pending, problem: None }
            }
            Err(refusal) => Self { sample: None, pending: false, problem: Some(refusal.into()) },
        }
    }
}

/// Add a subject's good pictures, and refuse the odd ones
///
/// Each picture is enrolled by itself. Those that agree with most of the others go first, so that a picture of
/// somebody else is the one to be refused, wherever it comes.
#[utoipa::path(post, path = "/v1/enroll/each", tag = "recognise", params(EachOptions, Look), responses((status = 200, description = "What became of each", body = EachOutcome)))]
async fn enroll_each(
    State(app): State<App>,
    Auth(caller): Enroller,
    upload: Upload<EachOptions, MAX_PICTURES>,
) -> Result<Reply<EachOutcome>> {
    let subject = Name::parse(&upload.options.subject)?;
    let collection = upload.collection.as_deref();
    let outcomes =
        app.service.enrolments.enroll_each(&caller, collection, &subject, upload.pictures()?, upload.framing);
    Ok(Reply(EachOutcome { pictures: outcomes.await?.into_iter().map(Into::into).collect() }))
}

/// Add pictures to a subject
///
/// Makes the subject if there is none. All pictures are taken or none, and one that was sent before adds nothing.
/// An `enroll` key, or its token, adds at once only to a subject that it has just made.
#[utoipa::path(post, path = "/v1/enroll", tag = "recognise", params(EnrollOptions, Look), responses((status = 201, description = "On disk", body = Enrolled), (status = 202, description = "Waiting for an admin's approval", body = Enrolled)))]
async fn enroll(
    State(app): State<App>,
    Auth(caller): PictureTaker,
    upload: Upload<EnrollOptions, MAX_PICTURES>,
) -> Result<impl IntoResponse> {
    let EnrollOptions { subject, at, force } = &upload.options;
    let subject = match subject {
        Some(name) => Name::parse(name)?,
        None => caller.subject().ok_or(Error::invalid("say whom to enroll, with subject=NAME"))?,
    };
    let at = match at {
        Some(text) => Some(point(text).ok_or(Error::invalid("at must be X,Y in pixels, such as at=320,240"))?),
        None => None,
    };
    let source = match &upload.vector {
        Some(vector) => Source::Vector(vector.clone()),
        None => Source::Pictures { files: upload.pictures()?, framing: upload.framing, at },
    };
    let enrolment = Enrolment { subject: subject.clone(), source, force: *force };
    let enrolled = app.service.enrolments.enroll(&caller, upload.collection.as_deref(), enrolment).await?;
    let pending = enrolled.is_pending;
    let samples = enrolled.samples.into_iter().map(Into::into);
    let status = if pending { StatusCode::ACCEPTED } else { StatusCode::CREATED };
    Ok((status, Reply(Enrolled { subject: subject.as_str().into(), samples: samples.collect(), pending })))
}

fn point(text: &str) -> Option<Point> {
    let (x, y) = text.trim_matches(['[', ']']).split_once(',')?;
    Some(Point::new(x.trim().parse().ok()?, y.trim().parse().ok()?))
}
