//! The algorithms on automata, held against brute force in dimensions 1 to 4.

mod answer;
mod compare;
mod determinise;
mod disagreements;
mod generate;
mod minimise;
mod samples;
mod support;
mod texts;
