use super::audit::AuditEntry;
use super::prelude::*;
use super::samples::Sample;
use super::subjects::Subject;
use crate::service::subjects;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(export_subject))
}

#[derive(Serialize, ToSchema)]
struct SubjectExport {
    subject: Subject,
    /// The model that the coefficients are of.
    model: String,
    samples: Vec<ExportedSample>,
    /// Pictures that wait for approval.
    pending: Vec<ExportedCrop>,
    /// The visits that doors keep.
    visits: Vec<ExportedCrop>,
    /// Models that learned from this person.
    trained_models: Vec<String>,
    audit: Vec<AuditEntry>,
}

#[derive(Serialize, ToSchema)]
struct ExportedSample {
    #[serde(flatten)]
    sample: Sample,
    coefficients: Vec<f32>,
    doubt: f32,
    /// A PNG file in base64.
    crop: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ExportedCrop {
    id: String,
    created: Time,
    /// A PNG file in base64.
    crop: String,
}

impl SubjectExport {
    fn of(app: &App, export: subjects::SubjectExport) -> Self {
        let base64 = |png: Vec<u8>| base64_simd::STANDARD.encode_to_string(png);
        let samples = export.samples.into_iter().map(|subjects::ExportedSample { sample, crop }| ExportedSample {
            sample: Sample::from(&sample),
            coefficients: sample.embedding.coefficients,
            doubt: sample.embedding.doubt,
            crop: crop.map(base64),
        });
        let pending = export.pending.into_iter().map(|row| ExportedCrop {
            id: row.id,
            created: row.created.into(),
            crop: base64(row.png),
        });
        let visits = export.visits.into_iter().map(|row| ExportedCrop {
            id: row.id,
            created: row.created.into(),
            crop: base64(row.png),
        });
        Self {
            subject: export.subject.into(),
            model: export.model,
            samples: samples.collect(),
            pending: pending.collect(),
            visits: visits.collect(),
            trained_models: export.trained_models,
            audit: export.audit.into_iter().map(|row| AuditEntry::of(app, row)).collect(),
        }
    }
}

/// Export all that is held on a subject
#[utoipa::path(get, path = "/v1/subjects/{subject}/export", tag = "subjects", params(("subject" = String, Path), InCollection), responses((status = 200, description = "Everything", body = SubjectExport)))]
async fn export_subject(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    Query(collection): Query<InCollection>,
) -> Result<Reply<SubjectExport>> {
    let export = app.service.subjects.export(&caller, collection.name(), &Name::parse(&name)?).await?;
    Ok(Reply(SubjectExport::of(&app, export)))
}
