//! The real image, under faults. `run.sh` beside this file builds the images and runs these tests.
//!
//! The variables ARBORACLE_IMAGE, POSTGRES_IMAGE and HAPROXY_IMAGE name the images, as in the Compose files.

mod crashes;
mod docker;
mod image;
mod learners;
mod malformed;
mod outages;
mod recipe;
