//! One language, written the way each tool writes it.

use arboracle_automata::Dfta;
use arboracle_automata::format::{self, Format};

use crate::support::{accepts, are_equivalent, load, resaved};

fn symbols(dfta: &Dfta) -> Vec<String> {
    dfta.alphabet().symbols().map(|symbol| format::write_symbol(dfta.alphabet(), symbol)).collect()
}

fn assert_all_mean(expected: &str, texts: &[&str]) {
    for text in texts {
        for saved in resaved(text).iter().map(String::as_str).chain([*text]) {
            assert!(are_equivalent(&load(saved), &load(expected)), "{saved}");
        }
    }
}

#[test]
fn fta() {
    assert_all_mean(
        "a -> P; f(P,P) -> F",
        &[
            "# pairs\nDimension: 2\nsymbols: b, a f(.,.)\naccepting: Größe\n\na() → 0 # a leaf\nf(0,\n  0)->Größe;\n",
            "a -> P; a -> Q\nf[P,Q] -> \"the end\"\naccepting: \"the end\"\n",
        ],
    );
    assert_all_mean(
        "dimension: 1; ε -> P; P,a -> F; F,b -> F",
        &["-> P\nP a -> F\nF b -> F\n", "P, a -> Q\nQ, b -> Q\nε->P\naccepting: Q\n"],
    );
    assert_eq!(load("g^3 -> F").alphabet().dimension(), 3);
    assert_eq!(symbols(&load("symbols: z f(.) a; a -> F")), ["z", "f(.)", "a"]);
}

#[test]
fn timbuk() {
    assert_all_mean(
        "a -> P; f(P,P) -> F; f(F,P) -> F",
        &[
            "Ops a:0 f:2\n\nAutomaton A\nStates p:0 q:0\nFinal States q\nTransitions\na -> p\nf(p, p) -> q\nf(q,p) -> q\n",
            "Ops\nAutomaton x\nStates\nFinal States q9223372036854775808\nTransitions\na()->p\n\
             f(p,p)->q9223372036854775808\nf(q9223372036854775808,p)->q9223372036854775808\na()->p\n",
            "\nFinal States q .\n\nTransitions .\na -> p.\nf(p,p) -> q.\nf(q,p) -> q .\n",
            "% made by hand\nOps\na: 0\nf:0\na:0\n(* States *)\nAutomaton A\nStates\np\nfinal\nFinal States\nfinal\n\
             Transitions\na -> p % leaf\nf(p,\n p) ->\n final\nf(final,p) -> final\n",
            "Ops a:0 f:2\nVars x y\nTRS R\nf(x,y) ->\n f(y,x)\nAutomaton A States p q r Final States q Transitions\n\
             a -> p\np -> r\nq -> r\nf(r,p) -> q\nPatterns\nf(x,x)\nEquations E\nRules\n[f(x,y)] => [x=p]\n",
            "Final States\nset\nVars\nTransitions\na -> p\nf(p,p) -> set\nf(set,p) -> Vars\nf(Vars,p) -> Vars\n",
            "FINAL STATES [q_1|q_2]\ntransitions\na -> a\nf(a,a) -> [q_1|q_2]\nf([q_1|q_2],a) -> [q_1|q_2]\n",
        ],
    );
}

#[test]
fn timbuk_symbols_are_names_with_ranks_in_the_order_met() {
    let dfta = load(
        "Ops [1, (*]:0 f:1\nFinal States 0\nTransitions\nf(1,1) -> 0\n[1, (*] -> 1\nx:y(1) -> 0\n.(0,0) -> 0",
    );
    assert_eq!(symbols(&dfta), ["[1, (*]", "f(.)", "f(.,.)", "\"x:y\"(.)", "\".\"(.,.)"]);
    assert!(accepts(&dfta, "f([1, (*],[1, (*])"));
    assert_eq!(load("Final States q\nTransitions\nx -> q\na(q) -> q").alphabet().dimension(), 2);
}

#[test]
fn dot() {
    assert_all_mean(
        "ε -> P; P,0 -> F; F,go -> P",
        &[
            // AALpy, older and newer.
            "digraph my-model {\ns0 [label=s0, shape=doublecircle];\ns1 [label=\"s1\"];\ns1 -> s0  [label=0];\n\
             s0 -> s1 [label=\"go\"];\n__start0 [label=\"\", shape=none];\n__start0 -> s1  [label=\"\"];\n}\n",
            // AutomataLib.
            "digraph g {\n\tpad=\"5\";\n\tnode [shape=\"circle\"];\n\ts0 [label=<<b>x</b>>];\n\
             \ts1 [shape=\"doublecircle\" label=\"x\"];\n\ts0 -> s1 [label=<0>];\n\ts1 -> s0 [label=\"go\"];\n\n\
             __start0 [label=\"\" shape=\"none\" width=\"0\" height=\"0\"];\n__start0 -> s0;\n\n}\n",
            // The Automata Wiki, with numbers for names.
            "digraph g {\n__start0 [label=\"\" shape=\"none\"]\n7 [shape=\"circle\" label=\"7\"]\n\
             8 [shape=\"doublecircle\" label=\"8\"]\n__start0 -> 7\n7 -> 8[label=\"0\"]\n8->\"7\"[label=\"go\"]\n}\n",
            // By hand.
            "// a loop\nstrict digraph {\nrankdir=LR; init [shape=point]\n{ node [shape=doublecircle] ü }\n\
             /* start */ init -> p\nedge [label=go]\np:e -> ü [label=0; color=red]\nü -> p\n}\n",
        ],
    );
}

#[test]
fn a_non_deterministic_dot_file_is_determinised() {
    let text = "digraph { __start0 -> a; __start1 -> b; c [shape=doublecircle]
        a -> a [label=x]; a -> c [label=x]; b -> c [label=y] }";
    assert!(are_equivalent(&load(text), &load("accepting: X Y; ε -> P; P,x -> X; X,x -> X; P,y -> Y")));
}

#[test]
fn the_extension_goes_before_the_content() {
    assert_eq!(
        ["a.FTA", "a.gv", "a.txt"].map(Format::from_path),
        [Some(Format::Fta), Some(Format::Dot), None]
    );
    let text = "digraph -> F # {";
    assert!(format::parse_automaton("a.fta", text, None).is_ok());
    assert!(format::parse_automaton("a.dot", text, None).is_err());
}

#[test]
fn a_file_may_hold_200_000_rules() {
    let rules: String = (0..200_000).map(|n| format!("g(q{n}) -> q{}\n", n + 1)).collect();
    for header in ["accepting: q200000", "Final States q200000\nTransitions"] {
        let dfta = load(&format!("{header}\na -> q0\n{rules}"));
        assert_eq!((dfta.state_count(), dfta.transition_count()), (200_001, 200_001));
    }
}

#[test]
fn the_first_comment_describes_a_file() {
    assert_eq!(format::description("\u{feff}\n#  Pairs \r\n# more\na -> F"), Some("Pairs"));
    assert_eq!(format::description("a -> F # late"), None);
}
