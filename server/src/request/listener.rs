//! Accepting connections: TLS, both versions of HTTP, and room for everyone when open files run short.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::Request;
use hashbrown::HashMap;
use hashlink::LinkedHashMap;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, Id, JoinSet};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

use crate::clock;
use crate::config::Tls;
use crate::ledger::Caller;

const MAX_CONNECTIONS: u64 = 8192;
/// Open files that are left for the ledger and the log.
const SPARE_FILES: u64 = 64;
const KEEPALIVE: Duration = Duration::from_secs(60);
const MAX_STREAMS: u32 = 512;
const MAX_FRAME_BYTES: u32 = 1 << 20;
const WINDOW_BYTES: u32 = 4 << 20;

/// What a request knows of its connection.
pub(crate) struct Connection {
    /// The last caller that was let in on it.
    caller: Mutex<Option<Caller>>,
    /// Cancelled when the server stops.
    pub stop: CancellationToken,
}

impl Connection {
    pub fn belongs_to(&self, caller: Caller) {
        *self.caller.lock() = Some(caller);
    }
}

/// Open connections, oldest first.
type Open = LinkedHashMap<Id, (Arc<Connection>, AbortHandle)>;

pub(crate) struct Listener {
    pub socket: TcpListener,
    pub tls: Option<TlsAcceptor>,
    /// The most connections at once.
    pub capacity: usize,
}

/// Raises the process's soft limit on open files, and gives the number of connections that then fit.
pub(crate) fn make_room_for_connections() -> usize {
    let files = rlimit::increase_nofile_limit(MAX_CONNECTIONS + SPARE_FILES).unwrap_or(256);
    files.saturating_sub(SPARE_FILES).clamp(8, MAX_CONNECTIONS) as usize
}

pub(crate) fn tls_acceptor(tls: &Tls) -> Result<TlsAcceptor, Box<dyn Error + Send + Sync>> {
    let chain = CertificateDer::pem_slice_iter(&tls.certificate).collect::<Result<_, _>>()?;
    let key = PrivateKeyDer::from_pem_slice(&tls.key)?;
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but it is what tonic and sqlx use too"
    )]
    let provider = Arc::new(tokio_rustls::rustls::crypto::ring::default_provider());
    let mut config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(chain, key)?;
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into(), b"http/1.0".into()];
    Ok(Arc::new(config).into())
}

impl Listener {
    /// Serves until `stop`, and then waits for the calls in progress.
    pub async fn serve(self, router: Router, stop: CancellationToken) {
        let (mut tasks, mut open) = (JoinSet::new(), Open::new());
        loop {
            tokio::select! {
                biased;
                () = stop.cancelled() => break,
                Some(ended) = tasks.join_next_with_id() => drop(open.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id))),
                // A connection that was told to close holds its file until its task has ended.
                accepted = self.socket.accept(), if tasks.len() <= self.capacity => match accepted {
                    Ok((stream, _)) => {
                        let connection = Arc::new(Connection { caller: Mutex::default(), stop: stop.child_token() });
                        let task = tasks.spawn(connect(stream, self.tls.clone(), connection.clone(), router.clone()));
                        open.insert(task.id(), (connection, task));
                        if open.len() > self.capacity {
                            close_one(&mut open);
                        }
                    }
                    Err(error) => {
                        if clock::is_news("accept") {
                            tracing::warn!(%error, "cannot accept a connection");
                        }
                        tokio::time::sleep(Duration::from_millis(50)).await;
                    }
                },
            }
        }
        drop(self.socket);
        while tasks.join_next().await.is_some() {}
    }
}

/// Closes the oldest connection of whoever has the most. All that have not been let in count as one caller.
fn close_one(open: &mut Open) {
    let mut by_caller = HashMap::new();
    for (&id, (connection, _)) in &*open {
        by_caller.entry(*connection.caller.lock()).or_insert((0, id)).0 += 1;
    }
    let most = by_caller.into_iter().max_by_key(|&(caller, (count, _))| (count, caller.is_some()));
    if let Some((_, task)) = most.and_then(|(_, (_, oldest))| open.remove(&oldest)) {
        task.abort();
    }
    if clock::is_news("too many connections") {
        tracing::warn!(
            connections = open.len(),
            "too many connections: closing the oldest of whoever has the most"
        );
    }
}

async fn connect(stream: TcpStream, tls: Option<TlsAcceptor>, connection: Arc<Connection>, router: Router) {
    // This fails only on a connection that has ended already.
    let _ = stream.set_nodelay(true);
    let Some(tls) = tls else { return speak_http(stream, connection, router).await };
    match connection.stop.run_until_cancelled(tokio::time::timeout(KEEPALIVE, tls.accept(stream))).await {
        Some(Ok(Ok(stream))) => speak_http(stream, connection, router).await,
        Some(Ok(Err(error))) => tracing::debug!(%error, "a TLS handshake failed"),
        _ => {}
    }
}

async fn speak_http(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    connection: Arc<Connection>,
    router: Router,
) {
    let mut builder = Builder::new(TokioExecutor::new());
    builder.http1().timer(TokioTimer::new()).header_read_timeout(KEEPALIVE);
    builder
        .http2()
        .timer(TokioTimer::new())
        .keep_alive_interval(KEEPALIVE)
        .max_concurrent_streams(MAX_STREAMS)
        .max_frame_size(MAX_FRAME_BYTES)
        .initial_stream_window_size(WINDOW_BYTES)
        .initial_connection_window_size(WINDOW_BYTES);
    let stop = connection.stop.clone();
    let service = router.map_request(move |mut request: Request<_>| {
        request.extensions_mut().insert(connection.clone());
        request
    });
    let mut serving =
        std::pin::pin!(builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(service)));
    if stop.run_until_cancelled(&mut serving).await.is_none() {
        serving.as_mut().graceful_shutdown();
        // How a connection ends is its client's business.
        let _ = serving.await;
    }
}
