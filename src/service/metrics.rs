//! Counts and timings for Prometheus. No label holds a person's name or a key.

use std::time::Instant;

use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::{counter::Counter, family::Family, gauge::Gauge};
use prometheus_client::registry::Registry;

use super::events::Action;
use super::memory::Registry as Collections;
use super::reason::Reason;

type Labels<const N: usize> = [(&'static str, String); N];
type Timings = Family<Labels<1>, Histogram, fn() -> Histogram>;

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels<2>, Counter>,
    request_seconds: Timings,
    stage_seconds: Timings,
    decisions: Family<Labels<2>, Counter>,
    subjects: Family<Labels<1>, Gauge>,
    samples: Family<Labels<1>, Gauge>,
    cameras: Family<Labels<1>, Gauge>,
    deliveries: Family<Labels<1>, Counter>,
}

impl Metrics {
    /// `lost_events` counts the audit rows that found no room.
    pub fn new(lost_events: Counter) -> Self {
        fn add<M: prometheus_client::registry::Metric + Clone>(
            registry: &mut Registry,
            name: &str,
            help: &str,
            metric: M,
        ) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let timings = || Timings::new_with_constructor(|| Histogram::new(exponential_buckets(0.000_05, 2.0, 18)));
        let mut all = Registry::with_prefix("eigengate");
        all.register("audit_rows_lost", "Decisions that could not be recorded", lost_events);
        Self {
            requests: add(&mut all, "requests", "Requests by route and status", Family::default()),
            request_seconds: add(&mut all, "request_seconds", "Time to answer, by route", timings()),
            stage_seconds: add(&mut all, "stage_seconds", "Time in each stage of a decision", timings()),
            decisions: add(&mut all, "decisions", "Decisions by action and reason", Family::default()),
            subjects: add(&mut all, "subjects", "Subjects by collection", Family::default()),
            samples: add(&mut all, "samples", "Samples by collection", Family::default()),
            deliveries: add(
                &mut all,
                "webhook_deliveries",
                "Attempts to deliver an event, by result",
                Family::default(),
            ),
            cameras: add(&mut all, "camera_up", "Whether each door's camera sends pictures", Family::default()),
            registry: all,
        }
    }

    pub fn count_request(&self, route: &str, status: u16, began: Instant) {
        self.requests.get_or_create(&[("route", route.into()), ("status", status.to_string())]).inc();
        self.request_seconds.get_or_create(&[("route", route.into())]).observe(began.elapsed().as_secs_f64());
    }

    pub fn time<T>(&self, stage: &str, work: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let outcome = work();
        self.stage_seconds.get_or_create(&[("stage", stage.into())]).observe(began.elapsed().as_secs_f64());
        outcome
    }

    pub fn count_decision(&self, action: Action, reason: Reason) {
        self.decisions.get_or_create(&[("action", action.as_str().into()), ("reason", reason.as_str().into())]).inc();
    }

    pub fn count_delivery(&self, was_taken: bool) {
        self.deliveries.get_or_create(&[("result", if was_taken { "taken" } else { "failed" }.into())]).inc();
    }

    /// `None` for one that this process no longer reads.
    pub fn set_camera(&self, door: &str, is_up: Option<bool>) {
        let labels = [("door", door.to_owned())];
        match is_up {
            Some(is_up) => _ = self.cameras.get_or_create(&labels).set(is_up.into()),
            None => _ = self.cameras.remove(&labels),
        }
    }

    /// In the OpenMetrics text format.
    pub fn text(&self, collections: &Collections) -> String {
        let Self { registry, subjects, samples, .. } = self;
        subjects.clear();
        samples.clear();
        for collection in collections.all() {
            let labels = [("collection", collection.name.clone())];
            let people = collection.people();
            subjects.get_or_create(&labels).set(people.count() as i64);
            samples.get_or_create(&labels).set(people.gallery().sample_count() as i64);
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, registry).expect("a string takes any text");
        text
    }
}
