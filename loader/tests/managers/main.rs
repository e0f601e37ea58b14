//! Pools and levels, on the real loader.

mod level_model;
mod level_table;
mod levels;
mod mounts;
mod pool_commands;
mod pool_model;
mod pool_upkeep;
mod pools;
mod rig;
