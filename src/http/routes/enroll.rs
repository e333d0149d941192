use super::prelude::*;
use crate::http::request::{Look, MAX_PICTURES, Sitter, Upload};
use crate::imaging::Point;
use crate::service::Enrolment;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(enroll))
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
}

#[derive(Serialize, ToSchema)]
struct EnrolledSample {
    id: String,
    r#box: Option<FaceBox>,
}

/// Add pictures to a subject
///
/// Makes the subject if there is none. All pictures are taken or none, and one that was sent before adds nothing.
#[utoipa::path(post, path = "/v1/enroll", tag = "recognise", params(EnrollOptions, Look), responses((status = 201, description = "On disk", body = Enrolled)))]
async fn enroll(
    State(app): State<App>,
    Auth(caller): Sitter,
    upload: Upload<EnrollOptions, MAX_PICTURES>,
) -> Result<impl IntoResponse> {
    let EnrollOptions { subject, at, force } = &upload.options;
    let subject = subject
        .as_deref()
        .map(Name::parse)
        .transpose()?
        .or(caller.subject())
        .ok_or(Error::invalid("say whom to enroll, with subject=NAME"))?;
    let pictures = if upload.vector.is_some() { Vec::new() } else { upload.pictures()? };
    let at = at
        .as_deref()
        .map(|text| point(text).ok_or(Error::invalid("at must be X,Y in pixels, such as at=320,240")))
        .transpose()?;
    let enrolment = Enrolment {
        subject: subject.clone(),
        pictures,
        vector: upload.vector.clone(),
        framing: upload.framing,
        at,
        force: *force,
    };
    let samples = app.service.enroll(&caller, upload.collection.as_deref(), enrolment).await?;
    let samples = samples
        .into_iter()
        .map(|sample| EnrolledSample { id: sample.id, r#box: sample.bounds.map(Into::into) })
        .collect();
    Ok((StatusCode::CREATED, Reply(Enrolled { subject: subject.as_str().into(), samples })))
}

fn point(text: &str) -> Option<Point> {
    let (x, y) = text.trim_matches(['[', ']']).split_once(',')?;
    Some(Point::new(x.trim().parse().ok()?, y.trim().parse().ok()?))
}
