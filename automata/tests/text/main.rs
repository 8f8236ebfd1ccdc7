//! Shapes, terms, file formats, yields and the bundled targets.

mod shapes;
mod support;
mod yields;
