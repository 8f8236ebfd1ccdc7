//! Files of templates, each of which is then filled in.
#![no_main]

use arboracle_automata::Forest;
use arboracle_automata::texts::Templates;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(templates) = Templates::parse(text) else { return };
    let (alphabet, mut forest) = (templates.alphabet(), Forest::new());
    let Some(leaf) = alphabet.symbols().find(|&symbol| alphabet.rank(symbol) == 0) else { return };
    let mut tree = forest.add(leaf, &[]);
    for symbol in alphabet.symbols().take(8) {
        tree = forest.add(symbol, &vec![tree; alphabet.rank(symbol)]);
        let _ = templates.text(&forest, tree);
    }
});
