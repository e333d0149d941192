//! A training job, as the database holds it in JSON.

use serde::{Deserialize, Serialize};

/// When the new model takes over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Adopt {
    /// When it can be calibrated, makes clearly fewer errors in the cross-validation, and no threshold is fixed.
    #[default]
    IfBetter,
    Always,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Running,
    Done,
    Failed,
    Cancelled,
}

/// Equal error rates on people whom neither model has learned from.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Validation {
    pub current_eer: f64,
    pub new_eer: f64,
    /// Same-person comparisons.
    pub genuine: usize,
}

/// A field that is added needs a default, since earlier releases' jobs stay in the database.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub id: String,
    pub state: JobState,
    pub recipe: String,
    pub components: Option<usize>,
    pub adopt: Adopt,
    /// Whether models that learned from erased people are deleted afterwards.
    pub purge: bool,
    /// The id of the model that the collection had when the job was asked for.
    #[serde(default)]
    pub model_before: Option<String>,
    pub stage: String,
    /// From 0 to 1.
    pub progress: f32,
    pub validation: Option<Validation>,
    /// The new model's id.
    pub model: Option<String>,
    pub adopted: bool,
    /// Why it did not take over, or what an admin should know now that it has.
    #[serde(default)]
    pub note: Option<String>,
    pub error: Option<String>,
}
