use baler_kit::effects::*;

use crate::rig::*;

const REACTIVE: Logic = Logic::ReactiveAfterCooldownEnd;

fn wounded() -> Requirement {
    Requirement::new("wounded", "HpPercent", Comparison::Less, 30.0)
}

fn rig_with(requirement: Requirement) -> Rig {
    Rig::with(|rows| rows.requirement(requirement))
}

#[test]
fn the_default_generator_is_split_mix_64() {
    let mut rig = Rig::new();
    rig.add(hit(50.0).on("Attack").instant().chance(0.5).logic(REACTIVE));
    assert_eq!(rig.hits_among("Attack", 1..=8), [2, 3, 4, 5, 7]);
    assert_eq!(rig.game.total, 250.0);
    let draws: Vec<_> = rig.draws().iter().map(|drawn| format!("{drawn:.4}")).collect();
    assert_eq!(draws, ["0.7416", "0.1599", "0.2786", "0.3442", "0.0380", "0.8682", "0.2184", "0.8006"]);
}

#[test]
fn a_roll_from_the_games_generator_succeeds_only_below_the_chance() {
    let (mut effects, mut game) = (Effects::with_generator(|| 1 << 63), Game::default());
    effects.add_all(&mut game, HERO, [atk(1.0).chance(0.5), atk(2.0).chance(0.500_001)]);
    assert_eq!(effects.sum(HERO, "Atk"), 2.0);
}

#[test]
fn an_attempt_stopped_by_a_cooldown_draws_nothing() {
    let mut rig = Rig::new();
    rig.add(hit(100.0).on("Attack").instant().chance(0.4).cooldown(3.0).logic(REACTIVE));
    assert_eq!(rig.hits_among("Attack", 0..10), [1, 4, 7]);
    assert_eq!((rig.game.total, rig.draws().len()), (300.0, 4));
}

#[test]
fn chances_of_zero_and_one_always_pass_without_a_roll() {
    let mut rig = Rig::new();
    rig.add(atk(1.0).chance(0.0));
    rig.add(atk(2.0).chance(1.0));
    assert_eq!((rig.atk(), rig.draws().len()), (3.0, 0));
}

#[test]
fn deactivation_rolls_its_own_chance() {
    let mut rig = Rig::new();
    rig.add(atk(10.0).off("RoundEnd").off_chance(0.25));
    assert_eq!(["RoundEnd"; 3].map(|condition| rig.fire(condition)), [10.0, 0.0, 0.0]);
    assert_eq!(rig.draws().len(), 2);
}

#[test]
fn a_requirement_reads_the_owner_or_the_anchor() {
    for (requirement, anchor, expected) in [
        (wounded(), None, [0.0, 40.0]),
        (wounded().of_anchor(), None, [0.0, 0.0]),
        (wounded().of_anchor(), Some(TROLL), [40.0, 40.0]),
        (wounded().of_anchor(), Some("stranger"), [0.0, 0.0]),
    ] {
        let mut rig = rig_with(requirement);
        rig.game.values.insert((TROLL, "HpPercent"), 1.0);
        rig.add(atk(40.0).on("Struck").requires("wounded"));
        let sums = [30.0, 29.5].map(|hp| {
            rig.game.values.insert((HERO, "HpPercent"), hp);
            rig.fire_with(anchor.into_iter().fold(Context::new(HERO), Context::with_anchor), "Struck")
        });
        assert_eq!(sums, expected);
    }
}

#[test]
fn comparisons_are_exact_and_fail_on_a_missing_value() {
    for (comparison, expected) in [
        (Comparison::None, [true, true, true, true]),
        (Comparison::Greater, [false, false, true, false]),
        (Comparison::GreaterEqual, [false, true, true, false]),
        (Comparison::Equal, [false, true, false, false]),
        (Comparison::LessEqual, [true, true, false, false]),
        (Comparison::Less, [true, false, false, false]),
    ] {
        let passed = [Some(5f64.next_down()), Some(5.0), Some(5f64.next_up()), None].map(|actual| {
            let mut rig = rig_with(Requirement::new("r", "Level", comparison, 5.0));
            rig.game.values.extend(actual.map(|actual| ((HERO, "Level"), actual)));
            rig.add(atk(1.0).requires("r"));
            rig.atk() == 1.0
        });
        assert_eq!(passed, expected, "{comparison:?}");
    }
}

#[test]
fn the_trace_names_the_first_gate_that_stops_a_direct_attempt() {
    let mut rig =
        Rig::with(|rows| rows.requirement(wounded()).requirement(Requirement::new("any", "", Comparison::None, 0.0)));
    let def = atk(1.0).on("None").requires("any").requires("wounded").off_requires("wounded").chance(0.5).cooldown(1.0);
    let effect = rig.add(def);
    let mut attempt = |on: bool, hp: f64| {
        rig.game.values.insert((HERO, "HpPercent"), hp);
        let attempt = if on { Effects::activate } else { Effects::deactivate };
        (!attempt(&mut rig.effects, &mut rig.game, effect).unwrap()).then(|| rig.last_event())
    };
    let unmet = || Gate::Requirement("wounded".into());
    assert_eq!(attempt(false, 99.0), Some(TraceEvent::NotDeactivated(Gate::NotActive)));
    assert_eq!(attempt(true, 99.0), Some(TraceEvent::NotActivated(unmet())));
    assert_eq!(attempt(true, 1.0), Some(TraceEvent::NotActivated(Gate::Probability)));
    assert_eq!(attempt(true, 1.0), None);
    assert_eq!(attempt(true, 99.0), Some(TraceEvent::NotActivated(Gate::AlreadyActive)));
    assert_eq!(attempt(false, 99.0), Some(TraceEvent::NotDeactivated(unmet())));
    assert_eq!(attempt(false, 1.0), None);
    assert_eq!(attempt(true, 99.0), Some(TraceEvent::NotActivated(Gate::Cooling)));
    assert_eq!(rig.draws().len(), 2);
}

#[test]
fn expiry_instant_ends_cuts_and_removal_pass_no_gates() {
    let mut rig = rig_with(wounded());
    let stubborn = || atk(1.0).off_requires("wounded").off_chance(0.01);
    rig.add(stubborn().lasts(1.0));
    rig.add(stubborn().instant());
    let cut = rig.add(stubborn().on("Go").retrigger(Retrigger::CutOldOne));
    rig.fire("Go");
    rig.fire("Go");
    rig.remove(cut);
    rig.tick(1.0);
    assert_eq!((rig.took(Step::Deactive).len(), rig.draws().len(), rig.effects.len()), (4, 0, 0));
}

#[test]
fn a_retrigger_is_skipped_cuts_or_keeps_the_timer() {
    for (retrigger, logic, sums, total, activations) in [
        (Retrigger::SkipNewOne, Logic::None, [10.0, 0.0, 0.0, 0.0], 10.0, 1),
        (Retrigger::CutOldOne, Logic::None, [10.0, 10.0, 10.0, 0.0], 20.0, 2),
        (Retrigger::KeepOldOneWithoutTimerReset, Logic::None, [10.0, 0.0, 0.0, 0.0], 20.0, 1),
        (Retrigger::CutOldOne, Logic::OnlyActiveOnce, [10.0, 0.0, 0.0, 0.0], 10.0, 1),
    ] {
        for cooldown in [0.0, 9.0] {
            let mut rig = Rig::new();
            rig.add(hit(10.0).on("Struck").lasts(5.0).cooldown(cooldown).retrigger(retrigger).logic(logic));
            rig.hits_among("Struck", [0, 3]);
            let seen = [1.0, 1.0, 2.0, 1.0].map(|delta| (rig.tick(delta), rig.effects.sum(HERO, "Hit")).1);
            assert_eq!((seen, rig.game.total, rig.took(Step::Active).len()), (sums, total, activations));
        }
    }
}

#[test]
fn a_once_only_effect_ends_after_its_first_activation() {
    let mut rig = Rig::new();
    rig.add(hit(30.0).on("Kill").instant().logic(Logic::OnlyActiveOnce));
    rig.hits_among("Kill", [0, 0]);
    assert_eq!(rig.game.total, 30.0);
    assert_eq!(rig.steps(), [Step::Start, Step::Active, Step::Trigger, Step::Deactive, Step::End]);
}

#[test]
fn one_condition_in_both_fields_toggles() {
    let mut rig = Rig::new();
    rig.add(atk(10.0).on("Stance").off("Stance"));
    assert_eq!(["Stance"; 3].map(|condition| rig.fire(condition)), [10.0, 0.0, 10.0]);
}

#[test]
fn built_in_conditions_cannot_be_fired() {
    let mut rig = Rig::new();
    rig.add(atk(1.0).on("None"));
    for name in ["OnEffectStart", "AfterActive", "OnEffectCooldownEnd", "None"] {
        assert_eq!(rig.effects.fire(&mut rig.game, HERO, name), Err(EffectError::BuiltInCondition(name.into())));
    }
    assert_eq!(rig.steps(), [Step::Start]);
}

#[test]
fn a_failed_start_removes_the_effect_but_the_add_succeeds() {
    let mut rig = Rig::new();
    let effect = rig.add(atk(1.0).chance(0.5));
    assert_eq!((rig.state(effect), rig.steps()), (None, vec![Step::Start, Step::End]));
}

#[test]
fn a_failed_restart_begins_a_new_cooldown() {
    for def in [atk(1.0).logic(REACTIVE), atk(1.0).on("OnEffectCooldownEnd")] {
        let mut rig = rig_with(wounded());
        let effect = rig.add(def.cooldown(2.0).requires("wounded"));
        rig.tick(4.5);
        assert_eq!(rig.effects.activate(&mut rig.game, effect), Ok(false));
        assert_eq!(rig.effects.remaining_cooldown(effect), Some(1.5));
        rig.game.values.insert((HERO, "HpPercent"), 1.0);
        assert_eq!(rig.tick(1.5), 1.0);
    }
}

#[test]
fn zero_percent_means_never_in_every_format_and_a_bare_zero_always() {
    let sheet = "id;type;value;activeProbability\na;Atk;1;0%\nb;Atk;2;0,00 %\nc;Atk;4;0\nd;Atk;8;\n";
    let read = |name, bytes: Vec<u8>| Catalogue::builder().file(name, bytes).build().unwrap();
    let first = read("effects.csv", sheet.into());
    let saved = [
        read("effects.json", first.to_json().into()),
        read("effects.msgpack", first.to_message_pack()),
        read("effects.csv", first.to_csv(Table::Effects).into()),
    ];
    for catalogue in saved.iter().chain([&first]) {
        let (mut effects, mut game) = (Effects::with_generator(|| 0), Game::default());
        effects.add_all(&mut game, HERO, ["a", "b", "c", "d"].map(|id| catalogue.effect(id).unwrap().clone()));
        assert_eq!(effects.sum(HERO, "Atk"), 12.0);
    }
}
