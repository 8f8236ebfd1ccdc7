//! A run's entries as text, for its page and for `arboracle run show`.

use std::error::Error;

use arboracle_automata::{Alphabet, Forest, Sample, Tree, format};
use arboracle_proto::bits;
use arboracle_proto::v1::{self, Counts, EntryKind, verdict};
use prost::Message;
use serde::Serialize;

use crate::clock::time_text;
use crate::targets::verdicts::term_within;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// One entry of a transcript.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "the fields are those of the protocol's Entry")]
#[non_exhaustive]
pub struct Step {
    pub number: i64,
    pub time: String,
    pub kind: String,
    pub request: String,
    pub status: String,
    #[serde(flatten)]
    pub counts: Counts,
    /// 1 for a member and 0 for a non-member, and each tree after its label.
    pub answer: String,
}

impl Step {
    /// Reads an entry that follows `earlier_mq` membership queries. Trees are written as terms while they fit into
    /// about `bytes` of text, then as equations between shared subtrees, and then they are only counted.
    pub fn read(entry: &v1::Entry, earlier_mq: u64, alphabet: &Alphabet, bytes: usize) -> Result<Self> {
        let counts = entry.counts.unwrap_or_default();
        let mut writer = Writer { alphabet, room: bytes, left_out: 0, parts: Vec::new() };
        writer.answer(entry, counts.mq.saturating_sub(earlier_mq) as usize)?;
        if writer.left_out > 0 {
            writer.parts.push(format!("({} not shown)", writer.left_out));
        }
        Ok(Self {
            number: entry.number,
            time: time_text(entry.time_ms),
            kind: entry.kind().word(),
            request: entry.request.iter().map(|byte| format!("{byte:02x}")).collect(),
            status: entry.status().word(),
            counts,
            answer: writer.parts.join("; "),
        })
    }
}

struct Writer<'a> {
    alphabet: &'a Alphabet,
    room: usize,
    left_out: usize,
    parts: Vec<String>,
}

impl Writer<'_> {
    fn answer(&mut self, entry: &v1::Entry, asked: usize) -> Result<()> {
        let bytes = entry.answer.as_slice();
        match entry.kind() {
            _ if entry.answer_omitted => self.parts.push("(too large to fetch)".into()),
            EntryKind::Membership => {
                let members = bits::unpack(&v1::MembershipResponse::decode(bytes)?.members, asked)?;
                self.parts.push(
                    members.iter().take(self.room).map(|&member| if member { '1' } else { '0' }).collect(),
                );
                self.left_out = asked.saturating_sub(self.room);
            }
            EntryKind::Equivalence => {
                for verdict in v1::EquivalenceResponse::decode(bytes)?.verdicts {
                    match verdict.result {
                        Some(verdict::Result::Counterexample(wire)) => {
                            let example = wire.into_counterexample(self.alphabet)?;
                            self.tree(&example.forest, example.tree, example.member);
                        }
                        Some(verdict::Result::Equivalent(_)) => self.parts.push("equivalent".into()),
                        Some(verdict::Result::NotCompared(_)) => self.parts.push("not compared".into()),
                        Some(verdict::Result::WorkLimit(_)) | None => self.parts.push("work limit".into()),
                    }
                }
            }
            EntryKind::Sample => {
                let mut sample = Sample::default();
                v1::SampleResponse::decode(bytes)?.append_to(&mut sample, self.alphabet)?;
                sample.examples.iter().for_each(|&(tree, member)| self.tree(&sample.forest, tree, member));
            }
            EntryKind::Judgement => {
                self.parts.push(
                    if v1::FinishResponse::decode(bytes)?.correct { "correct" } else { "wrong" }.into(),
                );
            }
            EntryKind::Closing | EntryKind::Void | EntryKind::Reopen | EntryKind::Unspecified => {
                self.parts.push(String::from_utf8_lossy(bytes).into());
            }
        }
        Ok(())
    }

    /// After the first tree that does not fit, the rest are only counted.
    fn tree(&mut self, forest: &Forest, tree: Tree, member: bool) {
        let text = (self.left_out == 0).then(|| {
            let is_small = || forest.subtrees([tree]).len() <= self.room / 16;
            let shared = || is_small().then(|| format::write_shared(self.alphabet, forest, tree).join(", "));
            term_within(self.room, self.alphabet, forest, tree).or_else(shared)
        });
        match text.flatten() {
            Some(text) => {
                self.room = self.room.saturating_sub(text.len() + 4);
                self.parts.push(format!("{} {text}", u8::from(member)));
            }
            None => self.left_out += 1,
        }
    }
}
