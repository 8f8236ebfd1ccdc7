//! Which rows should wait for which. Many alphabets have classes of symbols that mostly lead alike, such as the digits. If
//! one symbol of a class goes first, analogy gives the destinations of the others at little cost.

use arboracle_automata::{State, Symbol};
use hashbrown::HashMap;

use crate::learners::genmulti::guessing::tuning::{MODEL_GAIN, MOST_MODEL_CREDIT};
use crate::learners::genmulti::table::{Row, Table};
use crate::oracle::testing::Lhs;

/// A symbol's *model* is a lesser symbol that has lately led to the same states over the same children.
#[derive(Default)]
pub struct Models {
    models: HashMap<Symbol, Model>,
    /// By children and destination: the least symbol that has led there.
    least: HashMap<(u64, State), Symbol>,
}

struct Model {
    symbol: Symbol,
    /// It rises when the two agree, and falls when they do not. A model without credit is replaced.
    credit: u8,
}

impl Models {
    /// Takes in a row's new destination.
    pub fn note(&mut self, table: &Table, row: Row) {
        let Some(rule) = table.hypothesis().rule(row) else { return };
        let children = Lhs::new(rule.symbol, rule.children).surrounding(rule.children.len());
        let least = self.least.entry((children, rule.destination)).or_insert(rule.symbol);
        *least = rule.symbol.min(*least);
        let model = self.models.entry(rule.symbol).or_insert(Model { symbol: *least, credit: 0 });
        let agrees = table.hypothesis().step(model.symbol, rule.children) == Some(rule.destination);
        if agrees && model.symbol < rule.symbol {
            model.credit = (model.credit + MODEL_GAIN).min(MOST_MODEL_CREDIT);
        } else if model.credit > 0 {
            model.credit -= 1;
        } else if *least < rule.symbol {
            model.symbol = *least;
        }
    }

    /// The row of the model over the same children. Its symbol is the lesser, so no rows wait for each other.
    pub fn of(&self, table: &Table, row: Row) -> Option<Row> {
        let (symbol, children) = table.hypothesis().lhs(row);
        let model = self.models.get(&symbol).filter(|model| model.credit > 0)?;
        table.hypothesis().find_lhs(model.symbol, children)
    }
}
