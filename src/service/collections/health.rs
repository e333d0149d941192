//! What an admin should know and fix in a collection.

use engine::gallery::{Health, LookAlike};

use super::{CollectionSummary, Collections, summary};
use crate::service::error::Result;
use crate::service::memory::{Caller, Collection};
use crate::service::names::{Name, SubjectId};
use crate::store::pending;

pub struct CollectionReport {
    pub summary: CollectionSummary,
    pub health: Health<Name>,
    /// Since this process loaded the collection.
    pub probes: u64,
    pub warnings: Vec<String>,
    /// Nothing is wrong, but this would be better.
    pub recommendation: Option<String>,
}

impl Collections {
    /// Also forecasts what each of `other_rates` would do as the false-match rate.
    pub async fn health(&self, caller: &Caller, name: &str, other_rates: &'static [f64]) -> Result<CollectionReport> {
        let collection = self.registry.for_caller(caller, Some(name))?;
        let summary = summary(&collection);
        let mut warnings = Vec::from_iter(summary.warning.clone());
        for model in self.models.remembering_erased(name).await? {
            warnings.push(format!("model {} learned from people who were erased since: purge it", model.id));
        }
        if !pending::page(&mut self.database.read().await?, name, "", 1).await?.is_empty() {
            warnings.push("some pictures wait for an admin's approval, and match nobody until then".into());
        }
        let recommendation = self.models.recommendation(&collection);
        let job = move || {
            let drift = collection.drift();
            let policy = collection.policy();
            let excerpt = collection.people().gallery().excerpt();
            let health = excerpt.health(&policy, other_rates);
            warnings.extend(drift.warning(&excerpt).map(String::from));
            if health.current.fmr.low > policy.false_match_rate {
                warnings.push(
                    "enrolled people match each other more often than the false-match rate allows: see the look-alikes, \
                     and clear any fixed threshold"
                        .into(),
                );
            }
            Ok(CollectionReport {
                summary,
                health: named(health, &collection),
                probes: drift.probes,
                warnings,
                recommendation,
            })
        };
        self.workers.run(caller, job).await
    }
}

/// Leaves out whoever was erased meanwhile.
fn named(health: Health<SubjectId>, collection: &Collection) -> Health<Name> {
    let people = collection.people();
    let pair = |LookAlike { subjects: [first, second], mse, threshold }| {
        Some(LookAlike { subjects: [people.name(first)?, people.name(second)?], mse, threshold })
    };
    Health {
        examined: health.examined,
        current: health.current,
        alternatives: health.alternatives,
        distances: health.distances,
        look_alikes: health.look_alikes.into_iter().filter_map(pair).collect(),
        needs: health.needs.into_iter().filter_map(|(id, need)| Some((people.name(id)?, need))).collect(),
    }
}
