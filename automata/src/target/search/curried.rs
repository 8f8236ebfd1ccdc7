//! An automaton that reads a node's children one at a time, so that every step has two inputs.
//!
//! The product of two such automata is at most quadratic, whatever the ranks.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::automaton::{Dfta, State};
use crate::index_type;
use crate::tree::{Size, Symbol};

index_type! {
    /// A state, or a symbol with the states of its first children.
    pub(super) Item
}

impl Item {
    /// Where every tree leads that no context can complete to a member.
    pub const DEAD: Self = Self(0);
    /// The child that a leaf reads, since it has no other.
    pub const NOTHING: Self = Self(1);

    /// A symbol that has read no child yet.
    pub fn bare(symbol: Symbol) -> Self {
        Self(2 + symbol.0)
    }
}

/// A symbol with its first children, the next child, and where they lead.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub inputs: [Item; 2],
    /// Where the rules say that the inputs lead.
    stated: Item,
    /// The same, or dead while no context is known to complete it.
    pub result: Item,
}

/// What is known of an item. Both sizes only ever fall, so after a removal they are lower bounds.
#[derive(Clone, Debug)]
pub(super) struct ItemInfo {
    pub accepting: bool,
    /// The size of the smallest tree that reaches it.
    pub inside: Size,
    /// The size of the smallest context that accepts it.
    pub outside: Size,
    /// The steps that read it.
    pub uses: SmallVec<[u32; 4]>,
    /// The steps that lead, or once led, to it.
    pub producers: SmallVec<[u32; 4]>,
}

/// What some changes did.
#[derive(Clone, Debug, Default)]
pub(super) struct Effects {
    /// The inputs of each step whose result changed, with the result before.
    pub steps: Vec<([Item; 2], Item)>,
    /// The inputs of each new step.
    pub added: Vec<Item>,
    /// The items whose smallest context shrank.
    pub nearer: Vec<Item>,
    /// The states that turned from accepting to rejecting, or back.
    pub flipped: Vec<Item>,
}

type Queue = BinaryHeap<Reverse<(Size, Item)>>;

#[derive(Clone, Debug, Default)]
pub(super) struct Curried {
    pub items: Vec<ItemInfo>,
    pub steps: Vec<Step>,
    numbers: HashMap<[Item; 2], u32>,
    symbols: usize,
    states: Vec<Item>,
    /// The steps set since the last call of [`settle`](Self::settle).
    fresh: Vec<u32>,
    effects: Effects,
}

impl Curried {
    pub fn new(dfta: &Dfta) -> Self {
        let mut curried = Self {
            numbers: HashMap::with_capacity(dfta.rule_count()),
            symbols: dfta.alphabet().len(),
            ..Self::default()
        };
        for inside in
            [Size::NEVER, Size::ZERO].into_iter().chain(dfta.alphabet().symbols().map(|_| Size::ONE))
        {
            curried.add_item(inside);
        }
        for state in dfta.states() {
            curried.set_accepting(state, dfta.is_accepting(state));
        }
        for rule in dfta.rules() {
            curried.set(rule.symbol, rule.children, Some(rule.destination));
        }
        curried.settle();
        curried
    }

    #[inline]
    pub fn info(&self, item: Item) -> &ItemInfo {
        &self.items[item.index()]
    }

    /// Whether an item is a symbol that has read no child yet.
    pub fn is_bare(&self, item: Item) -> bool {
        (Item::bare(Symbol(0))..Item::bare(Symbol::at(self.symbols))).contains(&item)
    }

    /// Where two items lead.
    #[inline]
    pub fn next(&self, inputs: [Item; 2]) -> Item {
        if inputs.contains(&Item::DEAD) {
            return Item::DEAD;
        }
        self.numbers.get(&inputs).map_or(Item::DEAD, |&step| self.steps[step as usize].result)
    }

    /// Whether a step starts a smallest accepting context of its input on this side.
    #[inline]
    pub fn is_tight(&self, inputs: [Item; 2], result: Item, side: usize) -> bool {
        result != Item::DEAD
            && self.info(inputs[side]).outside
                == self.info(inputs[1 - side]).inside + self.info(result).outside
    }

    pub fn set_accepting(&mut self, state: State, accepting: bool) {
        let item = self.state(state);
        if std::mem::replace(&mut self.items[item.index()].accepting, accepting) != accepting {
            self.effects.flipped.push(item);
        }
    }

    pub fn set(&mut self, symbol: Symbol, children: &[State], destination: Option<State>) {
        let mut inputs = [Item::bare(symbol), Item::NOTHING];
        for (position, &child) in children.iter().enumerate() {
            if position > 0 {
                let step = self.step(inputs);
                if self.steps[step].stated == Item::DEAD {
                    let prefix = self.add_item(Size::NEVER);
                    self.set_stated(step, prefix);
                }
                inputs[0] = self.steps[step].stated;
            }
            inputs[1] = self.state(child);
        }
        let (step, result) =
            (self.step(inputs), destination.map_or(Item::DEAD, |destination| self.state(destination)));
        if self.steps[step].stated != result {
            self.set_stated(step, result);
        }
    }

    /// Brings sizes and results up to date, and tells what has changed since the last call.
    pub fn settle(&mut self) -> Effects {
        let (mut touched, mut queue) = (std::mem::take(&mut self.fresh), Queue::new());
        touched.iter().for_each(|&step| self.relax_inside(step, &mut queue));
        while let Some(Reverse((size, item))) = queue.pop() {
            if size == self.info(item).inside {
                let from = touched.len();
                touched.extend_from_slice(&self.info(item).uses);
                touched[from..].iter().for_each(|&step| self.relax_inside(step, &mut queue));
            }
        }
        for flipped in 0..self.effects.flipped.len() {
            self.lower_outside(self.effects.flipped[flipped], Size::ZERO, &mut queue);
        }
        touched.iter().for_each(|&step| self.relax_outside(step, &mut queue));
        while let Some(Reverse((size, item))) = queue.pop() {
            if size == self.info(item).outside {
                self.effects.nearer.push(item);
                for maker in 0..self.info(item).producers.len() {
                    self.relax_outside(self.info(item).producers[maker], &mut queue);
                }
            }
        }
        std::mem::take(&mut self.effects)
    }

    fn add_item(&mut self, inside: Size) -> Item {
        let (uses, producers) = (SmallVec::new(), SmallVec::new());
        self.items.push(ItemInfo { accepting: false, inside, outside: Size::NEVER, uses, producers });
        Item::at(self.items.len() - 1)
    }

    fn state(&mut self, state: State) -> Item {
        while self.states.len() <= state.index() {
            let item = self.add_item(Size::NEVER);
            self.states.push(item);
        }
        self.states[state.index()]
    }

    fn step(&mut self, inputs: [Item; 2]) -> usize {
        *self.numbers.entry(inputs).or_insert_with(|| {
            let number = self.steps.len() as u32;
            self.steps.push(Step { inputs, stated: Item::DEAD, result: Item::DEAD });
            inputs.iter().for_each(|input| self.items[input.index()].uses.push(number));
            self.effects.added.extend(inputs);
            number
        }) as usize
    }

    fn set_stated(&mut self, step: usize, result: Item) {
        self.steps[step].stated = result;
        self.fresh.push(step as u32);
        if result != Item::DEAD {
            self.items[result.index()].producers.push(step as u32);
        }
    }

    fn relax_inside(&mut self, step: u32, queue: &mut Queue) {
        let Step { inputs: [left, right], stated, .. } = self.steps[step as usize];
        let size = self.info(left).inside + self.info(right).inside;
        if stated != Item::DEAD && size < self.info(stated).inside {
            self.items[stated.index()].inside = size;
            queue.push(Reverse((size, stated)));
        }
    }

    fn relax_outside(&mut self, step: u32, queue: &mut Queue) {
        let Step { inputs, stated, result: before } = self.steps[step as usize];
        let outside = self.info(stated).outside;
        let result = if outside == Size::NEVER { Item::DEAD } else { stated };
        if result != before {
            self.steps[step as usize].result = result;
            self.effects.steps.push((inputs, before));
        }
        for side in 0..2 {
            self.lower_outside(inputs[side], outside + self.info(inputs[1 - side]).inside, queue);
        }
    }

    fn lower_outside(&mut self, item: Item, size: Size, queue: &mut Queue) {
        if size < self.info(item).outside {
            self.items[item.index()].outside = size;
            queue.push(Reverse((size, item)));
        }
    }
}
