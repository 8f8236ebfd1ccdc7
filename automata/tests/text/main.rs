//! Shapes, terms, file formats, yields and the bundled targets.

mod catalogue;
mod dialects;
mod drawings;
mod faults;
mod grammars;
mod round_trips;
mod samples;
mod shapes;
mod support;
mod terms;
mod yields;
