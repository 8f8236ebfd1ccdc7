//! Listening, and stopping.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use arboracle_proto::{DESCRIPTORS, v1};
use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use tokio_util::sync::{CancellationToken, DropGuard};
use tonic::Status;
use tonic::service::Routes;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use crate::config::{Config, StartError, Storage};
use crate::ledger::Ledger;
use crate::request::Service;
use crate::request::listener::{Listener, make_room_for_connections, tls_acceptor};
use crate::{api, web};

/// How long a stop waits for calls in progress.
const CALLS_GRACE: Duration = Duration::from_secs(4);
/// How long it then waits for the ledger to close.
const LEDGER_GRACE: Duration = Duration::from_secs(1);
const PROBE_INTERVAL: Duration = Duration::from_secs(1);
/// While the ledger is up, only every so many probes write to it.
const PROBES_FOR_A_WRITE: u64 = 5;

/// A running teacher. Dropping it stops the teacher too, but does not wait as [`stop`](Self::stop) does.
///
/// The [crate's front page](crate) has an example.
pub struct Server {
    address: SocketAddr,
    scheme: &'static str,
    service: Arc<Service>,
    serving: JoinHandle<()>,
    running: DropGuard,
}

impl Server {
    /// Opens the ledger and starts to serve, on the current tokio runtime.
    pub async fn start(config: Config) -> Result<Self, StartError> {
        let scheme = if config.tls.is_some() { "https" } else { "http" };
        let tls = config.tls.as_ref().map(tls_acceptor).transpose().map_err(StartError::Tls)?;
        // An embedded teacher leaves the limits of its process alone.
        let capacity =
            if matches!(config.storage, Storage::Memory) { usize::MAX } else { make_room_for_connections() };
        let listen = config.listen;
        let socket = TcpListener::bind(listen).await.map_err(|error| StartError::Listen(listen, error))?;
        let address = socket.local_addr().map_err(|error| StartError::Listen(listen, error))?;
        let service = Arc::new(Service::open(config).await?);

        let stop = CancellationToken::new();
        let health = HealthReporter::new();
        report(&service, &health, true).await;
        tokio::spawn(probe(service.clone(), health.clone(), stop.clone()));
        let serving =
            tokio::spawn(Listener { socket, tls, capacity }.serve(router(&service, health), stop.clone()));
        Ok(Self { address, scheme, service, serving, running: stop.drop_guard() })
    }

    /// Where it listens.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// Where it listens, such as `http://127.0.0.1:50051`.
    pub fn url(&self) -> String {
        format!("{}://{}", self.scheme, self.address)
    }

    /// Takes no new calls and lets those in progress finish, within five seconds.
    pub async fn stop(mut self) {
        drop(self.running);
        if tokio::time::timeout(CALLS_GRACE, &mut self.serving).await.is_err() {
            tracing::warn!("stopped with connections still open");
            self.serving.abort();
        }
        if let Ledger::Database(database) = &self.service.ledger {
            // Every answer that has left is committed, so giving up on the database loses nothing.
            let _ = tokio::time::timeout(LEDGER_GRACE, database.close()).await;
        }
    }
}

fn router(service: &Arc<Service>, health: HealthReporter) -> Router {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let health = tonic_health::server::HealthService::from_health_reporter(health);
    let standard = Routes::new(tonic_health::pb::health_server::HealthServer::new(health))
        .add_service(reflection().build_v1().expect("the descriptors were made by the build"))
        .add_service(reflection().build_v1alpha().expect("the descriptors were made by the build"));
    let mut router = api::teacher::router().merge(web::monitoring::router());
    if let Ledger::Database(_) = service.ledger {
        router = router.merge(api::admin::router()).merge(api::board::router()).merge(web::pages::router());
    }
    router.with_state(service.clone()).merge(standard.into_axum_router()).fallback(not_found).with_state(())
}

/// Keeps the health status and the catalogue up to date until the server stops.
async fn probe(service: Arc<Service>, health: HealthReporter, stop: CancellationToken) {
    let probing = async {
        for round in 1_u64.. {
            tokio::time::sleep(PROBE_INTERVAL).await;
            let was_up = service.metrics.ledger_up.get() == 1;
            let mut probed = service.refresh().await;
            if let (Ok(()), Ledger::Database(database)) = (&probed, &service.ledger) {
                probed = database.probe(was_up, round.is_multiple_of(PROBES_FOR_A_WRITE)).await;
            }
            match (&probed, was_up) {
                (Err(error), true) => tracing::error!(%error, "lost the ledger"),
                (Ok(()), false) => tracing::info!("the ledger is back"),
                _ => continue,
            }
            report(&service, &health, probed.is_ok()).await;
        }
    };
    stop.run_until_cancelled(probing).await;
    report(&service, &health, false).await;
}

async fn report(service: &Service, health: &HealthReporter, up: bool) {
    service.metrics.ledger_up.set(up.into());
    let status = if up { ServingStatus::Serving } else { ServingStatus::NotServing };
    for name in ["", v1::teacher_server::SERVICE_NAME] {
        health.set_service_status(name, status).await;
    }
}

/// gRPC reports an unknown method under the HTTP status 200. Other callers get 404, so that a mistyped probe fails.
async fn not_found(headers: HeaderMap) -> Response {
    if crate::request::transport::is_grpc(&headers) {
        return Status::unimplemented("this teacher has no such method").into_http();
    }
    (StatusCode::NOT_FOUND, "there is no such page\n").into_response()
}
