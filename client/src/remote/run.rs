//! One run on a remote teacher, as an [`Oracle`] without a cache.

use std::sync::Arc;

use arboracle_automata::{Alphabet, Batch, Changes, Counterexample, Dfta, Forest, Query, Sample};
use arboracle_proto::v1::verdict::Result as Verdict;
use arboracle_proto::{Reason, WireError, bits, v1};
use tokio::sync::Mutex;
use tower::service_fn;

use super::Teacher;
use super::batcher::{Batcher, Requests};
use super::queries::Queries;
use super::tally::{Sent, Tally};
use crate::{Oracle, OracleError, SampleKind};

pub struct Run {
    teacher: Teacher,
    queries: Arc<Queries>,
    pub id: String,
    pub target: v1::Target,
    pub tally: Arc<Tally>,
    alphabet: Arc<Alphabet>,
    batcher: Arc<Batcher>,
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
            && rules.iter().all(|(symbol, children, to)| self.hypothesis.step(*symbol, children) == *to)
    }
}

impl Run {
    pub fn new(
        teacher: Teacher,
        started: v1::StartRunResponse,
        in_flight: usize,
    ) -> Result<Self, OracleError> {
        let (v1::Run { id, counts, .. }, target) =
            (required(started.run, "run")?, required(started.target, "target")?);
        let alphabet: Arc<Alphabet> =
            Arc::new(required(target.alphabet.clone(), "alphabet")?.try_into().map_err(malformed)?);
        let limits = required(target.limits, "limits")?;
        let tally = Arc::new(Tally::default());
        tally.add(Sent::default(), counts);

        let queries = Arc::new(Queries::new(teacher.clone()));
        let send = {
            let (queries, run, tally) = (queries.clone(), id.clone(), tally.clone());
            move |batch: Arc<Batch>| {
                let (queries, run, tally) = (queries.clone(), run.clone(), tally.clone());
                async move {
                    let reply = queries.membership(|| v1::MembershipRequest::new(&run, Batch::clone(&batch)));
                    let v1::MembershipResponse { members, counts, .. } = reply.await?;
                    let answers = bits::unpack(&members, batch.len()).map_err(malformed)?;
                    tally.add(Sent { mq: answers.len() as u64, ..Sent::REQUEST }, counts);
                    Ok(answers)
                }
            }
        };
        let batcher = Batcher::new(
            Requests::new(service_fn(send)),
            alphabet.clone(),
            limits,
            in_flight,
            target.budget.is_some(),
        );
        Ok(Self { teacher, queries, id, target, tally, alphabet, batcher, last_hypothesis: Mutex::default() })
    }

    pub async fn refresh(&self) -> Result<v1::Run, OracleError> {
        let request = v1::GetRunRequest { run: self.id.clone() };
        let reply =
            self.teacher.call(request, |mut client, request| async move { client.get_run(request).await });
        let run = required(reply.await?.run, "run")?;
        self.tally.add(Sent::default(), run.counts);
        Ok(run)
    }

    pub async fn finish(&self, hypothesis: &Dfta) -> Result<bool, OracleError> {
        self.check_alphabet(hypothesis)?;
        let request = v1::FinishRequest { run: self.id.clone(), hypothesis: Some(hypothesis.into()) };
        let reply =
            self.teacher.call(request, |mut client, request| async move { client.finish(request).await });
        let v1::FinishResponse { correct, run } = reply.await?;
        self.tally.add(Sent::default(), run.and_then(|run| run.counts));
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
                self.ask(|| v1::Hypothesis::from_changes(base.digest.clone(), &changes)).await
            };
            if !matches!(reply, Err(OracleError::Refused { reason: Reason::UnknownBase, .. })) {
                (base.verdict, base.digest) = reply?;
                base.hypothesis.apply(&changes);
                return Ok(last.insert(base).verdict.clone());
            }
        }
        let (verdict, digest) = self.ask(|| hypothesis.into()).await?;
        Ok(last.insert(Base { hypothesis: hypothesis.clone(), digest, verdict }).verdict.clone())
    }

    async fn ask(&self, hypothesis: impl Fn() -> v1::Hypothesis) -> Result<(Verdict, Vec<u8>), OracleError> {
        let request = || v1::EquivalenceRequest { run: self.id.clone(), hypotheses: vec![hypothesis()] };
        let v1::EquivalenceResponse { mut verdicts, counts } = self.queries.equivalence(request).await?;
        self.tally.add(Sent { eq: 1, ..Sent::REQUEST }, counts);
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

impl Oracle for Run {
    fn alphabet(&self) -> &Arc<Alphabet> {
        &self.alphabet
    }

    fn eq_cost(&self) -> u64 {
        self.target.eq_cost
    }

    fn gives_smallest(&self) -> bool {
        self.target.policy() == v1::Policy::Smallest
    }

    async fn member(&self, forest: &Forest, queries: &[Query]) -> Result<Vec<bool>, OracleError> {
        self.batcher.answer(forest, queries).await
    }

    async fn equivalent(&self, hypothesis: &Dfta) -> Result<Option<Counterexample>, OracleError> {
        self.check_alphabet(hypothesis)?;
        match self.verdict(hypothesis).await? {
            Verdict::Equivalent(_) => Ok(None),
            Verdict::Counterexample(wire) => {
                Ok(Some(wire.into_counterexample(self.alphabet()).map_err(malformed)?))
            }
            Verdict::WorkLimit(_) => Err(OracleError::WorkLimit),
            Verdict::NotCompared(_) => Err(OracleError::other("the teacher did not compare the hypothesis")),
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
            let request = v1::SampleRequest { run: self.id.clone(), kind: kind.into(), offset, limit, seed };
            let page =
                self.teacher.call(request, |mut client, request| async move { client.sample(request).await });
            let page = match page.await {
                Err(OracleError::OutOfBudget) if offset > 0 => {
                    return Err(OracleError::SampleCutShort(sample.into()));
                }
                page => page?,
            };
            let samples = page.roots.len() as u64;
            self.tally.add(Sent { samples, ..Sent::REQUEST }, page.counts);
            (offset, last) = (offset + samples, page.last);
            if samples == 0 && !last {
                return Err(OracleError::Inconsistent("it sent an empty page before a sample's end".into()));
            }
            page.append_to(&mut sample, self.alphabet()).map_err(malformed)?;
        }
        Ok(sample)
    }
}

fn required<T>(field: Option<T>, name: &str) -> Result<T, OracleError> {
    field.ok_or_else(|| OracleError::other(format!("the teacher's reply has no {name}")))
}

fn malformed(error: WireError) -> OracleError {
    OracleError::other(format!("the teacher's reply is malformed: {error}"))
}
