//! Everything over plain HTTP: pages, exports, health and metrics.

mod drawing;
mod examples;
pub mod export;
mod figures;
mod layout;
pub mod monitoring;
pub mod pages;
mod plot;
mod refusal;
mod text;
mod transcript;
