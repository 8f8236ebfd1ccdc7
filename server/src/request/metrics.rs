//! What Prometheus reads. No figure names a team or a target.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

pub(crate) const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub(crate) struct Metrics {
    registry: Registry,
    calls: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram>,
    pub replays: Counter,
    pub group_sizes: Histogram,
    pub ledger_up: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("arboracle");
        let (calls, replays, ledger_up) = (Family::default(), Counter::default(), Gauge::default());
        let seconds: Family<_, _> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.0001, 4.0, 10)));
        let group_sizes = Histogram::new(exponential_buckets(1.0, 2.0, 8));
        registry.register("calls", "Calls, by method and by OK or the reason of the refusal", calls.clone());
        registry.register("call_seconds", "Time from a call's headers to its reply", seconds.clone());
        registry.register("replays", "Stored answers given again for free", replays.clone());
        registry.register("commit_charges", "Charges that share a commit", group_sizes.clone());
        registry.register("ledger_up", "Whether the database answers and takes commits", ledger_up.clone());
        Self { registry, calls, seconds, replays, group_sizes, ledger_up }
    }

    pub fn record(&self, method: &'static str, outcome: &'static str, time: Duration) {
        self.calls.get_or_create(&[("method", method), ("outcome", outcome)]).inc();
        self.seconds.get_or_create(&[("method", method)]).observe(time.as_secs_f64());
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("a string takes any text");
        text
    }
}
