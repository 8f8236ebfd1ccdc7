//! `arboracle health`.

use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::remote::Remote;
use crate::{Exit, output};

/// Ask whether a teacher is serving and can reach its ledger
#[derive(clap::Args)]
#[command(after_help = "\
Exit status: 0 serving, 1 not serving, 2 no answer.

Example:
  arboracle health --server http://127.0.0.1:50051")]
pub struct Args {
    #[command(flatten)]
    remote: Remote,
}

impl Args {
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(self) -> anyhow::Result<Exit> {
        let connection = Remote { token: None, ..self.remote }.connection_or_local()?;
        let checked = HealthClient::new(connection.channel()?).check(HealthCheckRequest::default()).await;
        let serving = super::reply(checked, &connection)?.status() == ServingStatus::Serving;
        output::line(if serving { "serving" } else { "not serving" })?;
        Ok(Exit::negative_unless(serving))
    }
}
