use super::collections::Collection;
use super::prelude::*;
use crate::service::audit;
use crate::service::collections::CollectionReport;
use engine::{evaluation, gallery, report};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(get_health)).routes(routes!(plot_distances))
}

#[derive(Serialize, ToSchema)]
struct Health {
    collection: Collection,
    /// The subjects that the figures come from: all, or a sample of 1000.
    examined: usize,
    /// Each says what to do.
    warnings: Vec<String>,
    /// Nothing is wrong, but this would be better.
    recommendation: Option<String>,
    current: Forecast,
    /// What other false-match rates would do.
    alternatives: Vec<Forecast>,
    /// The doors and people that real visits of the last two weeks keep failing for.
    failing: Vec<Failing>,
    look_alikes: Vec<LookAlike>,
    needs_better_photo: Vec<Need>,
    /// Probes that this process has seen since it loaded the collection.
    probes: u64,
}

/// Enrolled pictures, verified against each other. Later probes differ more, so `fnmr` is a floor.
#[derive(Serialize, ToSchema)]
struct Forecast {
    false_match_rate: f64,
    thresholds: Option<Thresholds>,
    fmr: Rate,
    fnmr: Rate,
}

#[derive(Serialize, ToSchema)]
struct Thresholds {
    least: f32,
    median: f32,
    greatest: f32,
}

/// A share of trials, with its 95% interval.
#[derive(Serialize, ToSchema)]
struct Rate {
    rate: Option<f64>,
    low: f64,
    high: f64,
    trials: usize,
}

#[derive(Serialize, ToSchema)]
struct LookAlike {
    subjects: Vec<String>,
    mse: f32,
    threshold: f32,
}

#[derive(Serialize, ToSchema)]
struct Need {
    subject: String,
    advice: String,
}

/// One of `door`, `key_name` and `subject` is set.
#[derive(Serialize, ToSchema)]
struct Failing {
    door: Option<String>,
    /// Of a key that names no door.
    key_name: Option<String>,
    subject: Option<String>,
    advice: String,
}

impl From<audit::Failing> for Failing {
    fn from(audit::Failing { door, key_name, subject, advice }: audit::Failing) -> Self {
        Self { door, key_name, subject: subject.map(|name| name.as_str().into()), advice }
    }
}

impl From<evaluation::Rate> for Rate {
    fn from(evaluation::Rate { rate, low, high, trials, .. }: evaluation::Rate) -> Self {
        Self { rate, low, high, trials }
    }
}

impl From<gallery::Forecast> for Forecast {
    fn from(forecast: gallery::Forecast) -> Self {
        Self {
            false_match_rate: forecast.false_match_rate,
            thresholds: forecast.thresholds.map(|[least, median, greatest]| Thresholds { least, median, greatest }),
            fmr: forecast.fmr.into(),
            fnmr: forecast.fnmr.into(),
        }
    }
}

/// Say what to fix in a collection
#[utoipa::path(get, path = "/v1/collections/{name}/health", tag = "collections", params(("name" = String, Path)), responses((status = 200, description = "The report", body = Health)))]
async fn get_health(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    _: NoQuery,
) -> Result<Reply<Health>> {
    let CollectionReport { summary, health, probes, mut warnings, recommendation } =
        app.service.collections.health(&caller, &name, &[1e-2, 1e-3, 1e-4, 1e-5]).await?;
    let doors = app.service.doors.list(&caller).await?;
    let mut failing = app.service.audit.failing(&caller, &name).await?;
    failing.retain(|one| one.door.is_none() || doors.iter().any(|report| Some(&report.door.name) == one.door.as_ref()));
    for report in doors.iter().filter(|report| report.door.collection == name) {
        let others = report.warnings.iter().filter(|&warning| failing.iter().all(|one| one.advice != *warning));
        warnings.extend(others.map(|warning| format!("door {}: {warning}", report.door.name)));
    }
    let pair = |gallery::LookAlike::<Name> { subjects, mse, threshold }| LookAlike {
        subjects: subjects.iter().map(|name| name.as_str().into()).collect(),
        mse,
        threshold,
    };
    Ok(Reply(Health {
        collection: summary.into(),
        examined: health.examined,
        warnings,
        recommendation,
        current: health.current.into(),
        alternatives: health.alternatives.into_iter().map(Into::into).collect(),
        failing: failing.into_iter().map(Into::into).collect(),
        look_alikes: health.look_alikes.into_iter().map(pair).collect(),
        needs_better_photo: health
            .needs
            .iter()
            .map(|(name, need)| Need { subject: name.as_str().into(), advice: need.to_string() })
            .collect(),
        probes,
    }))
}

/// Plot the distances within and between subjects
#[utoipa::path(get, path = "/v1/collections/{name}/distances", tag = "collections", params(("name" = String, Path)), responses((status = 200, description = "Histograms", body = String, content_type = "image/svg+xml")))]
async fn plot_distances(
    State(app): State<App>,
    Auth(caller): Admin,
    Path(name): Path<String>,
    _: NoQuery,
) -> Result<impl IntoResponse> {
    let health = app.service.collections.health(&caller, &name, &[]).await?.health;
    Ok((
        [(header::CONTENT_TYPE, "image/svg+xml")],
        report::gallery::distances(&health.distances, health.current.thresholds.map(|[_, median, _]| median)),
    ))
}
