//! One run on a remote teacher, as an [`Oracle`].

use std::sync::Arc;

use arboracle_automata::{Alphabet, Batch, Changes, Counterexample, Dfta, Forest, Query, Sample};
use arboracle_proto::v1::verdict::Result as Verdict;
use arboracle_proto::v1::{self, Counts};
use arboracle_proto::{Reason, WireError};
use tokio::sync::Mutex;
use tower::ServiceExt;

use super::Teacher;
use super::membership::{self, Membership, Run};
use super::tally::{Sent, Tally};
use crate::{Oracle, OracleError, SampleKind};

/// A run on a remote teacher, with a cache, batching and retries. Any number of tasks may share it.
pub struct Session {
    run: Arc<Run>,
    key: String,
    membership: Membership,
    last_hypothesis: Mutex<Option<Base>>,
}

/// The hypothesis that the teacher last saw, to which the next one is sent as changes.
struct Base {
    hypothesis: Dfta,
    digest: Vec<u8>,
    verdict: Verdict,
}

impl Base {
    /// Whether the changes leave it as it is, so that its verdict holds without asking.
    fn survives(&self, Changes { states, accepting, rules }: &Changes) -> bool {
        *states == self.hypothesis.state_count()
            && accepting.is_empty()
            && rules
                .iter()
                .all(|(symbol, children, target)| self.hypothesis.step(*symbol, children) == *target)
    }
}

impl Session {
    pub(super) fn new(
        teacher: Teacher,
        started: v1::StartRunResponse,
        key: String,
        in_flight: usize,
    ) -> Result<Self, OracleError> {
        let (state, target) = (required(started.run, "run")?, required(started.target, "target")?);
        let alphabet =
            Arc::new(required(target.alphabet.clone(), "alphabet")?.try_into().map_err(malformed)?);
        let limits = required(target.limits, "limits")?;
        let run =
            Run { teacher, id: state.id, target, alphabet, memory: Arc::default(), tally: Tally::default() };
        run.tally.add(Sent::default(), state.counts);
        let run = Arc::new(run);
        let membership = membership::stack(&run, limits, in_flight);
        Ok(Self { run, key, membership, last_hypothesis: Mutex::default() })
    }

    /// The teacher's name for the run.
    pub fn id(&self) -> &str {
        &self.run.id
    }

    /// The key that resumes the run.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// What the teacher publishes about the target.
    pub fn target(&self) -> &v1::Target {
        &self.run.target
    }

    /// The ledger's counts, as of the latest reply.
    pub fn counts(&self) -> Counts {
        self.run.tally.ledger()
    }

    /// This session's own count of what it asked.
    pub fn sent(&self) -> Sent {
        self.run.tally.sent()
    }

    /// How many membership queries were answered without being sent.
    pub fn cache_hits(&self) -> u64 {
        self.run.memory.hits()
    }

    /// Answers a batch that is already packed, as [`member`](Oracle::member) would.
    pub async fn member_packed(&self, batch: Batch) -> Result<Vec<bool>, OracleError> {
        batch.check(self.alphabet()).map_err(OracleError::other)?;
        self.membership.clone().oneshot(Arc::new(batch)).await
    }

    /// Reads the run from the ledger, which also has the charges whose replies were not waited for.
    pub async fn refresh(&self) -> Result<v1::Run, OracleError> {
        let request = v1::GetRunRequest { run: self.run.id.clone() };
        let reply = self
            .run
            .teacher
            .call(request, |mut client, request| async move { client.get_run(request).await });
        let run = required(reply.await?.run, "run")?;
        self.run.tally.add(Sent::default(), run.counts);
        Ok(run)
    }

    /// Closes the run for good, and says whether the hypothesis is right. It is free and gives no counterexample.
    pub async fn finish(&self, hypothesis: &Dfta) -> Result<bool, OracleError> {
        self.check_alphabet(hypothesis)?;
        let request = v1::FinishRequest { run: self.run.id.clone(), hypothesis: Some(hypothesis.into()) };
        let reply =
            self.run.teacher.call(request, |mut client, request| async move { client.finish(request).await });
        let v1::FinishResponse { correct, run } = reply.await?;
        self.run.tally.add(Sent::default(), run.and_then(|run| run.counts));
        Ok(correct)
    }

    /// Asks about a hypothesis: as changes to the last one if the teacher still holds that, else whole.
    async fn verdict(&self, hypothesis: &Dfta) -> Result<Verdict, OracleError> {
        let mut last = self.last_hypothesis.lock().await;
        if let Some(mut base) = last.take()
            && let Some(changes) = hypothesis.changes_since(&base.hypothesis)
        {
            let reply = if base.survives(&changes) {
                Ok((base.verdict, base.digest))
            } else {
                self.ask(v1::Hypothesis::from_changes(base.digest, &changes)).await
            };
            if !matches!(reply, Err(OracleError::Refused { reason: Reason::UnknownBase, .. })) {
                (base.verdict, base.digest) = reply?;
                base.hypothesis.apply(&changes);
                return Ok(last.insert(base).verdict.clone());
            }
        }
        let (verdict, digest) = self.ask(hypothesis.into()).await?;
        Ok(last.insert(Base { hypothesis: hypothesis.clone(), digest, verdict }).verdict.clone())
    }

    async fn ask(&self, hypothesis: v1::Hypothesis) -> Result<(Verdict, Vec<u8>), OracleError> {
        let request = v1::EquivalenceRequest { run: self.run.id.clone(), hypotheses: vec![hypothesis] };
        let reply = self
            .run
            .teacher
            .call(request, |mut client, request| async move { client.equivalence(request).await });
        let v1::EquivalenceResponse { mut verdicts, counts } = reply.await?;
        self.run.tally.add(Sent { eq: 1, ..Sent::REQUEST }, counts);
        let verdict = required(verdicts.pop(), "verdict")?;
        Ok((required(verdict.result, "verdict")?, verdict.digest))
    }

    fn check_alphabet(&self, hypothesis: &Dfta) -> Result<(), OracleError> {
        // `Arc` compares the addresses first.
        if hypothesis.alphabet() != self.alphabet() {
            return Err(OracleError::other("the hypothesis is not over the target's alphabet"));
        }
        Ok(())
    }
}

impl Oracle for Session {
    fn alphabet(&self) -> &Arc<Alphabet> {
        &self.run.alphabet
    }

    fn eq_cost(&self) -> u64 {
        self.run.target.eq_cost
    }

    fn gives_smallest(&self) -> bool {
        self.run.target.policy() == v1::Policy::Smallest
    }

    fn member(
        &self,
        forest: &Forest,
        queries: &[Query],
    ) -> impl Future<Output = Result<Vec<bool>, OracleError>> + Send {
        self.member_packed(Batch::pack(forest, queries))
    }

    async fn equivalent(&self, hypothesis: &Dfta) -> Result<Option<Counterexample>, OracleError> {
        self.check_alphabet(hypothesis)?;
        match self.verdict(hypothesis).await? {
            Verdict::Equivalent(_) => Ok(None),
            Verdict::Counterexample(wire) => {
                let counterexample = wire.into_counterexample(self.alphabet()).map_err(malformed)?;
                self.run.memory.learn_counterexample(hypothesis, &counterexample)?;
                Ok(Some(counterexample))
            }
            Verdict::WorkLimit(_) => Err(OracleError::WorkLimit),
        }
    }

    async fn sample(&self, kind: SampleKind) -> Result<Sample, OracleError> {
        let (kind, seed, wanted) = match kind {
            SampleKind::Representative => (v1::SampleKind::Representative, 0, None),
            SampleKind::Separative => (v1::SampleKind::Separative, 0, None),
            SampleKind::Characteristic => (v1::SampleKind::Characteristic, 0, None),
            SampleKind::Random { seed, trees } => (v1::SampleKind::Random, seed, Some(trees)),
        };
        let (mut sample, mut offset, mut last) = (Sample::default(), 0, false);
        while !last && wanted.is_none_or(|wanted| offset < wanted) {
            let limit = wanted.map_or(0, |wanted| wanted - offset);
            let request =
                v1::SampleRequest { run: self.run.id.clone(), kind: kind.into(), offset, limit, seed };
            let page = self
                .run
                .teacher
                .call(request, |mut client, request| async move { client.sample(request).await });
            let page = page.await?;
            let samples = page.roots.len() as u64;
            self.run.tally.add(Sent { samples, ..Sent::REQUEST }, page.counts);
            (offset, last) = (offset + samples, page.last);
            if samples == 0 && !last {
                return Err(OracleError::Inconsistent("it sent an empty page before a sample's end".into()));
            }
            page.append_to(&mut sample, self.alphabet()).map_err(malformed)?;
        }
        self.run.memory.learn_sample(self.alphabet(), &sample)?;
        Ok(sample)
    }
}

fn required<T>(field: Option<T>, name: &str) -> Result<T, OracleError> {
    field.ok_or_else(|| OracleError::other(format!("the teacher's reply has no {name}")))
}

fn malformed(error: WireError) -> OracleError {
    OracleError::other(format!("the teacher's reply is malformed: {error}"))
}
