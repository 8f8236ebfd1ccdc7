//! Seeded malformed requests, against a server with little memory.

use arboracle_client::{Channel, Counts};
use arboracle_proto::{Reason, v1};
use arboracle_server::{Offer, bundled};
use prost::Message;
use prost::bytes::{Buf, BufMut};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tonic::Status;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};

use crate::docker::Network;
use crate::learners::terms;

const REQUESTS: u64 = 100_000;
const CALLERS: u64 = 8;
const MEMORY_BYTES: i64 = 128 << 20;
/// Of `boolean-formulas`, or of any alphabet, this is no symbol, node or state.
const BEYOND: u32 = 1 << 30;
const TOKENS: [&str; 14] =
    ["and", "not", "true", "(", ")", ",", "->", "P", "accepting:", "\n", "\"", "\\", "ε", "\0"];

/// Sends any bytes as a message, and ignores the reply's.
struct Raw;

impl Codec for Raw {
    type Encode = Vec<u8>;
    type Decode = ();
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Raw {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, bytes: Vec<u8>, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put_slice(&bytes);
        Ok(())
    }
}

impl Decoder for Raw {
    type Item = ();
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<()>, Status> {
        buffer.advance(buffer.remaining());
        Ok(Some(()))
    }
}

async fn send(channel: &Channel, method: &str, bytes: Vec<u8>) -> Result<(), Status> {
    let mut grpc = tonic::client::Grpc::new(channel.clone());
    grpc.ready().await.unwrap();
    let path = format!("/arboracle.v1.Teacher/{method}").parse().unwrap();
    grpc.unary(tonic::Request::new(bytes), path, Raw).await.map(drop)
}

struct Dice(ChaCha8Rng);

impl Dice {
    /// Mostly small, so that many pass the first checks.
    fn numbers(&mut self) -> Vec<u32> {
        let length = self.0.random_range(0..8);
        let number = |_| {
            if self.0.random_ratio(1, 20) {
                u32::MAX >> self.0.random_range(0..24)
            } else {
                self.0.random_range(0..4)
            }
        };
        (0..length).map(number).collect()
    }

    fn text(&mut self) -> String {
        let repeats = if self.0.random_ratio(1, 500) { 20_000 } else { 1 };
        (0..self.0.random_range(0..12))
            .map(|_| *TOKENS.choose(&mut self.0).unwrap())
            .collect::<String>()
            .repeat(repeats)
    }

    /// With a `fault`, it is certain to be malformed.
    fn batch(&mut self, run: String, fault: bool) -> v1::MembershipRequest {
        if self.0.random_ratio(1, 3) {
            return v1::MembershipRequest {
                run,
                terms: vec![self.text() + if fault { " ?? ??" } else { "" }],
                ..Default::default()
            };
        }
        let mut lists: [Vec<u32>; 5] = std::array::from_fn(|_| self.numbers());
        lists[self.0.random_range(0..5)].extend(fault.then_some(BEYOND));
        let [symbols, children, roots, frames, trees] = lists;
        let (forest, columns) = (Some(v1::Forest { symbols, children }), vec![v1::Column { frames, trees }]);
        v1::MembershipRequest { run, forest, roots, columns, terms: Vec::new() }
    }

    fn hypothesis(&mut self, fault: bool) -> v1::Hypothesis {
        if self.0.random_ratio(1, 3) {
            return v1::Hypothesis {
                text: self.text() + if fault { "\n-> -> ->" } else { "" },
                ..Default::default()
            };
        }
        let mut lists: [Vec<u32>; 4] =
            std::array::from_fn(|_| if self.0.random() { self.numbers() } else { Vec::new() });
        lists[self.0.random_range(0..4)].extend(fault.then_some(BEYOND));
        let [accepting, rejecting, transitions, removed] = lists;
        let states = self.numbers().pop().unwrap_or(4);
        v1::Hypothesis { states, accepting, rejecting, transitions, removed, ..Default::default() }
    }

    fn request(&mut self, run: &str, fault: bool) -> (&'static str, Vec<u8>) {
        let run = run.to_owned();
        match self.0.random_range(0..if fault { 10 } else { 9 }) {
            0..4 => ("Membership", self.batch(run, fault).encode_to_vec()),
            4..8 => (
                "Equivalence",
                v1::EquivalenceRequest { run, hypotheses: vec![self.hypothesis(fault)] }.encode_to_vec(),
            ),
            8 => {
                let offset = if fault { self.0.random_range(1..=u64::MAX) } else { 0 };
                let (kind, limit, seed) =
                    (self.0.random_range(-1..6), self.0.random_range(1..9), self.0.random());
                ("Sample", v1::SampleRequest { run, kind, offset, limit, seed }.encode_to_vec())
            }
            _ => {
                ("Finish", v1::FinishRequest { run, hypothesis: Some(self.hypothesis(true)) }.encode_to_vec())
            }
        }
    }

    /// Overwrites and cuts bytes, or adds a great many empty fields.
    fn garble(&mut self, mut bytes: Vec<u8>) -> Vec<u8> {
        for _ in 0..self.0.random_range(0..3) {
            let at = self.0.random_range(0..bytes.len());
            bytes[at] = self.0.random();
        }
        match self.0.random_range(0..2000) {
            0 => {
                bytes.extend([self.0.random_range(2..6) << 3 | 2, 0].repeat(self.0.random_range(0..1 << 20)))
            }
            1..400 => bytes.truncate(self.0.random_range(0..bytes.len())),
            _ => {}
        }
        bytes
    }
}

#[tokio::test]
#[ignore = "needs Docker and the images of tests/containers/run.sh"]
async fn a_hundred_thousand_malformed_requests_cause_no_panic_and_no_charge() {
    let capped = |host: &mut testcontainers::bollard::models::HostConfig| {
        (host.memory, host.memory_swap) = (Some(MEMORY_BYTES), Some(MEMORY_BYTES));
    };
    let node = Network::new().teacher_with("teacher", None, capped).await;
    let offer = Offer { name: "formulas".into(), ..bundled::offer("boolean-formulas").unwrap() };
    node.admin().add_target(terms(&offer)).await.unwrap();
    let (red, blue) = (node.team("red").await, node.team("blue").await);
    let (untouched, abused) = (node.run(&red, "formulas").await, node.run(&blue, "formulas").await);
    let [red, blue] = [red, blue].map(|token| node.connection(&token).channel().unwrap());

    let caller = async |seed| {
        let mut dice = Dice(ChaCha8Rng::seed_from_u64(seed));
        for step in 0..REQUESTS / CALLERS {
            let (method, bytes) = dice.request(&untouched.id, true);
            let refusal = send(&red, method, bytes.clone()).await.expect_err(method);
            assert!(
                matches!(Reason::of(&refusal), Some(Reason::Malformed | Reason::TooLarge)),
                "{bytes:?}: {refusal:?}"
            );
            // Chance makes some garbled requests well formed, so they go to another run.
            if step % 4 == 0 {
                let (method, bytes) = dice.request(&abused.id, false);
                let outcome = send(&blue, method, dice.garble(bytes)).await;
                assert!(
                    outcome.as_ref().err().is_none_or(|status| Reason::of(status).is_some()),
                    "{outcome:?}"
                );
            }
        }
    };
    futures::future::join_all((0..CALLERS).map(caller)).await;

    assert_eq!(untouched.counts().await.unwrap(), Counts::default());
    assert!(abused.counts().await.unwrap().requests > 0, "no garbled request got as far as the target");
    let docker = testcontainers::core::client::docker_client_instance().await.unwrap();
    let inspected = docker.inspect_container(node.container.id(), None).await.unwrap();
    assert_eq!(inspected.host_config.unwrap().memory, Some(MEMORY_BYTES), "this Docker cannot cap memory");
    assert!(!node.log().await.contains("panicked"));
}
