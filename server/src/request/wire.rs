//! The ledger's types as the protocol gives them.

use arboracle_proto::{Reason, v1};
use tonic::Status;

use crate::clock;
use crate::ledger::{Entry, FULL_CREDIT, LedgerError, Rejection, Totals};

/// Credit as a number from 0 to 1.
pub(super) fn fraction(credit: u64) -> f64 {
    credit as f64 / FULL_CREDIT as f64
}

impl From<Totals> for v1::Counts {
    fn from(Totals { mq, mq_nodes, eq, samples, requests, cost }: Totals) -> Self {
        Self { mq, mq_nodes, eq, samples, requests, cost }
    }
}

impl From<Entry> for v1::Entry {
    fn from(Entry { kind, time_ms, state, request, answer }: Entry) -> Self {
        let (counts, status) = (Some(state.counts.into()), state.status.into());
        let (answer_omitted, answer) = (answer.is_none(), answer.unwrap_or_default());
        Self {
            number: state.entries,
            kind: kind.into(),
            time_ms,
            request,
            counts,
            status,
            answer,
            answer_omitted,
        }
    }
}

impl From<Rejection> for Status {
    fn from(rejection: Rejection) -> Self {
        match rejection {
            Rejection::Closed(status) => {
                Reason::RunClosed.status(format!("the run is closed: it is {}", status.word()))
            }
            Rejection::OverBudget { cost, left } => Reason::BudgetSpent
                .status(format!("the budget is spent: the request costs {cost} and the run has {left} left")),
        }
    }
}

impl From<LedgerError> for Status {
    fn from(error: LedgerError) -> Self {
        let reason = match error {
            LedgerError::NameTaken(_)
            | LedgerError::LookAlike { .. }
            | LedgerError::LanguageTaken(_)
            | LedgerError::LanguageRanked(_) => Reason::Conflict,
            LedgerError::UnknownTarget(_) => Reason::UnknownTarget,
            LedgerError::Pruned => Reason::UnknownRun,
            LedgerError::UnknownTeam(_) => Reason::UnknownTeam,
            LedgerError::ClosesBeforeOpening => Reason::Malformed,
            LedgerError::Embedded => Reason::Forbidden,
            // A database's message may quote a row, so only the log gets it.
            LedgerError::Database(_) | LedgerError::Timeout | LedgerError::Damaged(_) => {
                if clock::is_news(&error.to_string()) {
                    tracing::error!(%error, "the ledger failed; this is logged once a minute at most");
                }
                return Reason::LedgerUnavailable
                    .status("the teacher cannot reach or write its ledger; it is safe to try again");
            }
        };
        reason.status(error.to_string())
    }
}
