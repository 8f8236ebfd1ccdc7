//! Where equivalence queries are dear, membership queries on random walks find counterexamples for less.
//!
//! This is line 30 of the report, on a budget. One walk tests every transition on its way, so walks grow longer as
//! errors grow rarer. Each time they find nothing, the tester sits out twice as many equivalence queries as before.

use arboracle_automata::{Query, State, Tree};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::density::Density;
use super::discriminators::Discriminators;
use super::tuning::{
    DENSE, FEW_FAILING, LEAST_BATCH, LEAST_PRICE, LONGEST_WALK, MANY_FAILING, MOST_PATIENCE,
};
use crate::learners::genmulti::table::{Row, Table};
use crate::learners::genmulti::table_oracle::TableOracle;
use crate::{LearnError, Oracle};

pub struct Tester {
    /// How many fruitless walks are worth trying to save an equivalence query.
    patience: usize,
    random: ChaCha8Rng,
    /// The steps in a walk.
    length: usize,
    /// Whether the last batch found anything.
    fruitful: bool,
    /// The equivalence queries left to sit out.
    pause: u64,
    next_pause: u64,
}

/// Where walks start and how they go on.
struct Map {
    live: Vec<Row>,
    dead: Vec<Row>,
    /// By state: the live rows that have it as a child, and where.
    ways: Vec<Vec<(Row, usize)>>,
}

impl Tester {
    pub fn new(eq_cost: u64) -> Self {
        let patience = if eq_cost < LEAST_PRICE { 0 } else { (eq_cost / 4).min(MOST_PATIENCE) as usize };
        Self {
            patience,
            random: ChaCha8Rng::seed_from_u64(0),
            length: 1,
            fruitful: false,
            pause: 0,
            next_pause: 0,
        }
    }

    /// Trees that the hypothesis gets wrong, with their labels.
    ///
    /// If the caller has found others already, it tries one batch, and only if the last batch found an error too.
    pub async fn test<O: Oracle>(
        &mut self,
        oracle: &mut TableOracle<'_, O>,
        discriminators: &Discriminators,
        density: &Density,
        others_found: bool,
    ) -> Result<Vec<(Tree, bool)>, LearnError> {
        if self.patience == 0 || others_found && !self.fruitful {
            return Ok(Vec::new());
        }
        if self.pause > 0 {
            self.pause -= 1;
            return Ok(Vec::new());
        }
        let mut map = Map::new(&oracle.table, density);
        let mut tried = 0;
        while tried < self.patience && map.live.len() + map.dead.len() > 0 {
            let walks = self.walks(&mut oracle.table, discriminators, &mut map);
            let failed = oracle.mispredicted(&walks).await?;
            self.adapt(failed.len() as f64 / walks.len() as f64);
            if self.fruitful || others_found {
                return Ok(failed.into_iter().map(|(walk, member)| (walk.tree, member)).collect());
            }
            tried += walks.len();
        }
        (self.pause, self.next_pause) = (self.next_pause, 2 * self.next_pause + 1);
        self.length = self.length.min(map.ways.len() + 1);
        Ok(Vec::new())
    }

    fn adapt(&mut self, failing: f64) {
        self.fruitful = failing > 0.0;
        self.next_pause /= 1 + u64::from(self.fruitful);
        self.length = match failing {
            0.0 => self.length * 2,
            share if share < FEW_FAILING => (self.length * 3).div_ceil(2),
            share if share > MANY_FAILING => self.length * 2 / 3,
            _ => self.length,
        }
        .clamp(1, LONGEST_WALK);
    }

    /// A batch of about two steps for each state: enough to meet most errors, and few of them twice.
    fn walks(&mut self, table: &mut Table, discriminators: &Discriminators, map: &mut Map) -> Vec<Query> {
        let batch = (2 * map.ways.len() / self.length).max(LEAST_BATCH);
        let mut starts: Vec<Row> = map.dead.choose_multiple(&mut self.random, batch / 4).copied().collect();
        map.live.shuffle(&mut self.random);
        starts.extend(map.live.iter().chain(&map.live).take(batch - starts.len()));
        starts.into_iter().map(|start| self.walk(table, discriminators, map, start).into()).collect()
    }

    /// A tree that goes from a row through random transitions, and then to acceptance.
    fn walk(&mut self, table: &mut Table, discriminators: &Discriminators, map: &Map, start: Row) -> Tree {
        let mut tree = table.tree(start);
        let (mut state, length) = match table.destination(start) {
            Some(state) => (state, self.length),
            // If a row is wrongly dead, any state's way to acceptance may show it.
            None => (State(self.random.random_range(0..map.ways.len() as u32)), 2),
        };
        for _ in 0..length {
            let Some(&(row, position)) = map.ways[state.index()].choose(&mut self.random) else { break };
            let rule = table.hypothesis().rule(row).expect("ways are live");
            state = rule.destination;
            tree = table.forest.with_child(table.tree(row), position, tree);
        }
        table.forest.plug(table.context(discriminators.accepting(state)), tree)
    }
}

impl Map {
    fn new(table: &Table, density: &Density) -> Self {
        let blue = table.rows().filter(|&row| !table.is_red(row));
        let (live, mut dead): (Vec<Row>, Vec<Row>) = blue.partition(|&row| table.destination(row).is_some());
        dead.retain(|&row| density.of(table, row) > DENSE);
        let mut ways = vec![Vec::new(); table.hypothesis().state_count()];
        for rule in table.hypothesis().rules() {
            for (position, child) in rule.children.iter().enumerate() {
                ways[child.index()].push((rule.id, position));
            }
        }
        Self { live, dead, ways }
    }
}
