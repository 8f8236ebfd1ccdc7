//! What can be wrong with a message.

use arboracle_automata::{AlphabetError, BatchError};

/// Why a message does not stand for what it should.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the fields")]
#[non_exhaustive]
pub enum WireError {
    #[error(transparent)]
    Forest(#[from] BatchError),
    #[error(transparent)]
    Alphabet(#[from] AlphabetError),
    #[error("symbol {symbol} of the alphabet {fault}")]
    Symbol { symbol: usize, fault: String },
    #[error("{bytes} bytes do not hold exactly {answers} answers")]
    Bits { bytes: usize, answers: usize },
    #[error("a counterexample has no nodes")]
    EmptyCounterexample,
    #[error("`{field}` names state {state}, but the hypothesis has {states} states")]
    UnknownState { field: &'static str, state: u32, states: u32 },
    #[error("entry {entry} of `{field}` has the unknown symbol {symbol}: the alphabet has {symbols} symbols")]
    UnknownSymbol { field: &'static str, entry: usize, symbol: u32, symbols: usize },
    #[error("wrong rank: `{field}` ends within entry {entry}, whose symbol {symbol} takes {rank} children")]
    WrongRank { field: &'static str, entry: usize, symbol: u32, rank: u32 },
    #[error(
        "the hypothesis is not deterministic: symbol {symbol} over the states {children:?} has two destinations"
    )]
    NotDeterministic { symbol: u32, children: Vec<u32> },
    #[error("state {0} is both in `accepting` and in `rejecting`")]
    AcceptsAndRejects(u32),
}
