//! Handles, arenas, guards, scopes and queues, through their public interfaces.

use baler_common::internal::{Arena, CommandQueue, Guards};
use baler_common::{Handle, Scope};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn a_handle_packs_into_a_nonzero_number() {
    let handle = Arena::<()>::new().insert(());
    assert_ne!(handle.to_bits(), 0);
    assert_eq!(Handle::from_bits(handle.to_bits()), Some(handle));
    assert_eq!(Handle::<()>::from_bits(0), None);
    assert_eq!(size_of::<Option<Handle<String>>>(), 8);
}

#[test]
fn a_made_up_handle_to_a_free_slot_frees_nothing() {
    let mut arena: Arena<u8> = Arena::new();
    let old = arena.insert(1);
    arena.remove(old);
    assert_eq!(arena.remove(Handle::from_bits(old.to_bits() + (1 << 32)).unwrap()), None);
    assert_ne!(arena.insert(2), arena.insert(3));
    assert_eq!(arena.len(), 2);
}

#[test]
fn guards_report_drops_in_order_unless_detached() {
    let guards = Guards::new();
    let [a, b, c] = [1, 2, 3].map(|handle| guards.issue(handle));
    drop(c);
    assert_eq!(b.detach(), 2);
    drop(a);
    assert_eq!([1, 2, 3].map(|handle| guards.is_dropped(handle)), [true, false, true]);
    assert_eq!([(); 3].map(|()| guards.pop_dropped()), [Some(3), Some(1), None]);
    assert!(!guards.is_dropped(1));
}

#[test]
fn a_scope_drops_the_last_held_first() {
    let guards = Guards::new();
    let mut scope = Scope::new();
    scope.hold(guards.issue(1));
    scope.hold(guards.issue(2));
    assert_eq!(guards.pop_dropped(), None);
    drop(scope);
    assert_eq!([(); 2].map(|()| guards.pop_dropped()), [Some(2), Some(1)]);
}

#[test]
fn a_queue_allows_exactly_its_limit_for_each_cause() {
    let mut queue = CommandQueue::new();
    queue.set_limit(2);
    for _ in 0..2 {
        queue.begin_cause();
        "abcd".chars().for_each(|command| queue.push(command));
        assert_eq!(queue.pop(char::to_string), Ok(Some('a')));
        assert_eq!(queue.pop(char::to_string), Ok(Some('b')));
        assert_eq!(queue.pop(char::to_string).unwrap_err().culprit, "c");
        assert_eq!(String::from_iter(queue.discard()), "cd");
        assert_eq!(queue.pop(char::to_string), Ok(None));
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Model {
    Reserved,
    Filled(usize),
    Stale,
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_arena_matches_a_plain_list(steps in prop::collection::vec((0..20u8, 0..64usize), 0..64)) {
        let mut arena: Arena<usize> = Arena::new();
        let mut model = vec![(arena.reserve(), Model::Reserved)];
        let mut peak = 1;
        for (step, value) in steps {
            let pick = value % model.len();
            let (handle, state) = model[pick];
            match step {
                0..4 => model.push((arena.insert(value), Model::Filled(value))),
                4..7 => model.push((arena.reserve(), Model::Reserved)),
                7..11 if arena.fill(handle, value).is_ok() => {
                    prop_assert!(state == Model::Reserved);
                    model[pick].1 = Model::Filled(value);
                }
                7..11 => prop_assert!(state != Model::Reserved),
                11..19 => {
                    prop_assert_eq!(arena.remove(handle).is_some(), matches!(state, Model::Filled(_)));
                    model[pick].1 = Model::Stale;
                }
                _ => {
                    arena.clear();
                    model.iter_mut().for_each(|entry| entry.1 = Model::Stale);
                }
            }
            for &(handle, state) in &model {
                let value = if let Model::Filled(value) = state { Some(value) } else { None };
                prop_assert_eq!(arena.get(handle).copied(), value);
                prop_assert_eq!(arena.get_mut(handle).copied(), value);
                prop_assert_eq!(arena.is_reserved(handle), state == Model::Reserved);
            }
            peak = peak.max(model.iter().filter(|entry| entry.1 != Model::Stale).count());
            prop_assert_eq!(arena.slot_count(), peak);
            prop_assert_eq!(arena.len(), arena.iter().count());
        }
    }
}
