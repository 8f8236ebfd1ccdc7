//! Example 2 of report 08-2.

use std::sync::{Arc, Mutex};

use arboracle_automata::{Alphabet, Counterexample, compare, format};
use futures::executor::block_on;

use super::*;
use crate::OracleError;

const COPY: &str = "a -> A; b -> B; g -> G; g^3 -> Y; f -> Z
    f(3: G(A,Z(A))) -> F; f(3: G(B,Z(B))) -> F; f(3: G(A,Z(Y,A))) -> Z; f(3: G(B,Z(Y,B))) -> Z";
const T_B: &str = "f[g,b,f,b]";
const T_C: &str = "f[g,a,f[g,b,f,g^3,b],a]";

/// Gives the report's counterexamples as long as they are any, and then the smallest.
struct Teacher(Dfta);

impl Oracle for Teacher {
    fn alphabet(&self) -> &Arc<Alphabet> {
        self.0.alphabet()
    }

    async fn member(&self, forest: &Forest, queries: &[Query]) -> Result<Vec<bool>, OracleError> {
        let mut forest = forest.clone();
        let trees: Vec<Tree> = queries.iter().map(|query| forest.plug(query.context, query.tree)).collect();
        let states = self.0.run_all(&forest);
        Ok(trees.iter().map(|tree| self.0.is_accepting(states[tree.index()])).collect())
    }

    async fn equivalent(&self, hypothesis: &Dfta) -> Result<Option<Counterexample>, OracleError> {
        let mut forest = Forest::new();
        let given = [T_B, T_C].map(|term| format::parse_term(term, self.alphabet(), &mut forest).unwrap());
        Ok(match given.into_iter().find(|&tree| !hypothesis.accepts(&forest, tree)) {
            Some(tree) => Some(Counterexample { forest, tree, member: true }),
            None => compare(&self.0, hypothesis).unwrap(),
        })
    }
}

fn teacher() -> Teacher {
    Teacher(format::parse_automaton("copy", COPY, None).unwrap())
}

#[test]
fn a_run_on_the_copy_language_follows_the_example() {
    let (teacher, steps) = (teacher(), Arc::new(Mutex::new(Vec::<String>::new())));
    let log = steps.clone();
    let mut learner =
        DrewesHoegberg::new(&teacher, Trace::to(move |step| log.lock().unwrap().push(step.into())));
    assert_eq!(block_on(learner.learn()).unwrap(), Progress::Equivalent);
    let steps = steps.lock().unwrap();
    let steps: Vec<&str> = steps.iter().filter(|step| !step.starts_with(' ')).map(String::as_str).collect();

    // The report goes from T1 to T2 in one call, but EXTRACT adds one row at a time.
    let t_b = "EXTEND: the 1-state hypothesis wrongly rejects f(3: g(b,f(b)))";
    let to_t2 =
        ["INIT: a joins S", t_b, "EXTRACT: g joins S", t_b, "EXTRACT: b joins S", t_b, "EXTRACT: f joins S"];
    assert_eq!(steps[..7], to_t2);
    // This tree is equivalent to t_b, and comes first in the table.
    assert_eq!(steps[7], "CLOSURE: f(3: g(a,f(a))) joins S");
    // RESOLVE finds other columns than the report's, and with them each of the two last states takes one query.
    let procedures: Vec<&str> = steps[8..].iter().filter_map(|step| step.split(':').next()).collect();
    assert_eq!(
        procedures.join(" "),
        "RESOLVE RESOLVE RESOLVE EXTEND EXTRACT RESOLVE EXTEND EXTRACT RESOLVE EXTEND"
    );
    assert!(steps[11].starts_with("EXTEND: the 5-state hypothesis"));
    assert_eq!((learner.table.members.len(), learner.table.columns.len()), (7, 6));
    assert!(compare(&teacher.0, learner.hypothesis()).unwrap().is_none());
}

/// A filled table. A column is a term and the positions that lead down to its hole.
fn table(teacher: &Teacher, members: &[&str], columns: &[(&str, &[usize])]) -> Table {
    let mut table = Table::new(teacher.alphabet().clone());
    for term in members {
        let tree = format::parse_term(term, teacher.alphabet(), &mut table.forest).unwrap();
        table.add_member(tree).unwrap();
    }
    for (term, path) in columns {
        let forest = &mut table.forest;
        let tree = format::parse_term(term, teacher.alphabet(), forest).unwrap();
        let down =
            |(outer, tree), &hole: &usize| (forest.descend(outer, tree, hole), forest.children(tree)[hole]);
        table.columns.push((path.iter().fold((Context::HOLE, tree), down).0, Vec::new()));
    }
    block_on(table.fill(teacher)).unwrap();
    table
}

#[test]
fn the_examples_tables_are_as_printed_once_the_last_is_mended() {
    let teacher = teacher();
    let members = ["a", "b", "f", "g", T_B, "g^3", "f[a,a,a,a]"];
    let columns: [(&str, &[usize]); 5] =
        [(T_B, &[3]), (T_B, &[2]), (T_B, &[0]), (T_C, &[2, 3]), ("f[g,a,f,a]", &[3])];
    let cells = |table: &Table| -> Vec<String> {
        let is_row = |line: &&str| line.trim_start().starts_with("S ");
        let bits = |line: &str| line.split_whitespace().filter(|cell| ["0", "1"].contains(cell)).collect();
        table.text().lines().filter(is_row).map(bits).collect()
    };

    let mut t2 = table(&teacher, &members[..5], &[]);
    assert_eq!(cells(&t2), ["0", "0", "0", "0", "1"]);
    assert!(t2.open_row().is_none() && t2.inconsistency().is_some());

    let mut t3 = table(&teacher, &members[..5], &columns[..3]);
    assert_eq!(cells(&t3), ["0000", "0100", "0010", "0001", "1000"]);
    assert!(t3.open_row().is_none() && t3.inconsistency().is_none());
    let t_c = format::parse_term(T_C, teacher.alphabet(), &mut t3.forest).unwrap();
    assert!(!t3.synthesise().accepts(&t3.forest, t_c));

    // The printed T4 takes `a` for the dead state. It needs a dead row in place of t_c, and a column for `a`.
    let mut t4 = table(&teacher, &members, &columns);
    assert_eq!(cells(&t4), ["000001", "010000", "001000", "000100", "100000", "000010", "000000"]);
    assert!(t4.open_row().is_none() && t4.inconsistency().is_none());
    assert!(compare(&teacher.0, &t4.synthesise()).unwrap().is_none());
}
