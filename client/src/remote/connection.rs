//! How to reach a teacher: address, TLS and token.

use std::net::IpAddr;
use std::time::Duration;

use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Uri};
use tonic::{Request, Status};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A call to a frozen server fails after one silent interval and one unanswered ping.
const KEEPALIVE: Duration = Duration::from_secs(10);
const MAX_FRAME_BYTES: u32 = 1 << 20;

/// A teacher's address and the credentials for it.
#[derive(Clone)]
pub struct Connection {
    url: String,
    token: Option<String>,
    ca_certificate: Option<Vec<u8>>,
    allow_plaintext: bool,
}

/// What a generated gRPC client runs on. It connects on the first call, and again after a failure.
pub type Channel = InterceptedService<tonic::transport::Channel, Bearer>;

/// Why a [`Connection`] cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConnectionError {
    /// The address is not an HTTP or HTTPS URL.
    #[error("`{0}` is not a server address such as http://127.0.0.1:50051 or https://example.org")]
    Url(String),
    /// The token cannot be a header.
    #[error("the token holds characters that no token has")]
    Token,
    /// The token would cross the network unencrypted.
    #[error("the token would travel to {0} in clear: use an https:// address, or pass --allow-plaintext")]
    Plaintext(String),
    /// The certificates are unusable.
    #[error("cannot set up TLS")]
    Tls(#[from] tonic::transport::Error),
}

impl Connection {
    /// An anonymous connection. An address without a scheme means `http://`.
    pub fn new(url: impl AsRef<str>) -> Self {
        let url = url.as_ref().trim();
        let url = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
        Self { url, token: None, ca_certificate: None, allow_plaintext: false }
    }

    /// Sends this token with every call.
    pub fn token(self, token: impl AsRef<str>) -> Self {
        Self { token: Some(token.as_ref().trim().to_owned()), ..self }
    }

    /// Trusts this PEM certificate authority instead of the system's.
    pub fn ca_certificate(self, pem: impl Into<Vec<u8>>) -> Self {
        Self { ca_certificate: Some(pem.into()), ..self }
    }

    /// Lets the token travel over plain HTTP beyond loopback.
    pub fn allow_plaintext(self, allow_plaintext: bool) -> Self {
        Self { allow_plaintext, ..self }
    }

    /// The address.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Makes the channel. It must be called inside a tokio runtime.
    pub fn channel(&self) -> Result<Channel, ConnectionError> {
        let bad_url = || ConnectionError::Url(self.url.clone());
        let uri: Uri = self.url.parse().map_err(|_| bad_url())?;
        let host = uri.host().filter(|host| !host.is_empty()).ok_or_else(bad_url)?.trim_matches(['[', ']']);
        let mut endpoint = Endpoint::from(uri.clone())
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(KEEPALIVE)
            .max_frame_size(MAX_FRAME_BYTES);
        match uri.scheme_str() {
            Some("https") => endpoint = endpoint.tls_config(self.tls().domain_name(host))?,
            Some("http") if self.token.is_none() || self.allow_plaintext || is_loopback(host) => {}
            Some("http") => return Err(ConnectionError::Plaintext(self.url.clone())),
            _ => return Err(bad_url()),
        }
        Ok(InterceptedService::new(endpoint.connect_lazy(), Bearer::new(self.token.as_deref())?))
    }

    fn tls(&self) -> ClientTlsConfig {
        let tls = ClientTlsConfig::new().timeout(CONNECT_TIMEOUT);
        match &self.ca_certificate {
            Some(pem) => tls.ca_certificate(Certificate::from_pem(pem)),
            None => tls.with_native_roots(),
        }
    }
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// Puts the token, if there is one, in each call's metadata.
#[derive(Clone)]
pub struct Bearer(Option<AsciiMetadataValue>);

impl Bearer {
    fn new(token: Option<&str>) -> Result<Self, ConnectionError> {
        let Some(token) = token else { return Ok(Self(None)) };
        let mut value: AsciiMetadataValue =
            format!("Bearer {token}").parse().map_err(|_| ConnectionError::Token)?;
        value.set_sensitive(true);
        Ok(Self(Some(value)))
    }
}

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(value) = &self.0 {
            request.metadata_mut().insert("authorization", value.clone());
        }
        Ok(request)
    }
}
