//! The rules.

use baler_kit::effects::Describer;
use baler_loader::pool::PoolError;

use crate::actor::{BOLT, ENEMIES, SHOTS};
use crate::dungeon::{Dungeon, Room, State};
use crate::map::Tile;
use crate::{Cx, FRAME, Ink, Key, Result};

/// How near the hero must come, in tiles, for an enemy to give chase.
const SIGHT: u32 = 8;

pub struct EnemyKilled;

pub fn frame(cx: &mut Cx) -> Result {
    let key = cx.game.key;
    match (cx.state.current(), key) {
        (_, Some(Key::Bundles)) => cx.game.shows_bundles ^= true,
        (State::Playing, Some(Key::Pause)) => return Ok(cx.state.request(State::Paused)?),
        (State::Paused, Some(Key::Pause)) => return Ok(cx.state.request(State::Playing)?),
        _ => {}
    }
    // The room is taken out for the turn, so that the rules can have it and all the managers at once.
    let is_running = cx.state.current() == State::Playing && cx.levels.is_idle();
    let Some(mut room) = cx.game.room.take_if(|_| is_running) else { return Ok(()) };
    let outcome = turn(cx, &mut room, key);
    cx.game.room = Some(room);
    outcome
}

fn turn(cx: &mut Cx, room: &mut Room, key: Option<Key>) -> Result {
    match key {
        Some(Key::Up) => walk(cx, room, Tile::UP)?,
        Some(Key::Down) => walk(cx, room, Tile::DOWN)?,
        Some(Key::Left) => walk(cx, room, Tile::LEFT)?,
        Some(Key::Right) => walk(cx, room, Tile::RIGHT)?,
        Some(Key::Shoot) => shoot(&mut cx.game, room)?,
        _ => {}
    }
    if move_shots(&mut cx.game, room) {
        cx.audio.play("sounds/hit.wav", "sfx", 0.6, false)?;
    }
    for _ in 0..cx.game.actors.retain(&mut cx.game.spawner, ENEMIES, |_, _, enemy| enemy.health > 0.0) {
        cx.game.hero.kills += 1;
        cx.game.effects.fire(&mut cx.game.hero, (), "Kill")?;
        cx.events.emit(EnemyKilled);
    }
    if move_enemies(&mut cx.game, room) {
        cx.audio.play("sounds/hit.wav", "sfx", 1.0, false)?;
    }

    if cx.game.hero.health == 0 {
        cx.state.request(State::Lost)?;
    } else if room.hero_at == room.map.exit {
        match cx.levels.next_level() {
            Some(_) => _ = cx.levels.load_next(),
            None => cx.state.request(State::Won)?,
        }
    }
    Ok(())
}

fn walk(cx: &mut Cx, room: &mut Room, step: Tile) -> Result {
    let (game, to) = (&mut cx.game, room.hero_at + step);
    room.facing = step;
    if !room.map.is_floor(to) || game.actors.iter(ENEMIES).any(|(_, enemy)| enemy.at == to) {
        return Ok(());
    }
    room.hero_at = to;
    for pickup in room.pickups.extract_if(.., |pickup| pickup.at == to) {
        game.effects.add(&mut game.hero, (), &pickup.effect)?;
        // The numbers in the words come from the sheet, so a patch cannot leave them behind.
        let key = format!("{}.does", pickup.effect);
        let does = Describer::new(game.effects.catalogue()).render(game.text.get(&key), &[])?;
        game.tell(Ink::Good, format!("{}: {does}", game.text.get(&pickup.effect)));
        cx.audio.play("sounds/pickup.wav", "sfx", 1.0, false)?;
    }
    Ok(())
}

fn shoot(game: &mut Dungeon, room: &Room) -> Result {
    match game.actors.spawn(&mut game.spawner, SHOTS, BOLT, (room.hero_at, room.facing)) {
        // The pool's limit is the game's rule for how many shots may fly.
        Ok(_) | Err(PoolError::Exhausted(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

/// Says whether an enemy was hit.
fn move_shots(game: &mut Dungeon, room: &Room) -> bool {
    let enemies: Vec<_> = game.actors.iter(ENEMIES).map(|(id, enemy)| (id, enemy.at)).collect();
    let mut hits = Vec::new();
    game.actors.retain(&mut game.spawner, SHOTS, |_, _, shot| {
        // Its old tile counts too, or it would pass through an enemy that has just stepped there.
        let target = enemies.iter().find(|(_, at)| [shot.at, shot.at + shot.heading].contains(at));
        hits.extend(target.map(|&(id, _)| (id, shot.stats.damage)));
        shot.at = shot.at + shot.heading;
        target.is_none() && room.map.is_floor(shot.at)
    });
    for &(id, damage) in &hits {
        if let Some(enemy) = game.actors.get_mut(id) {
            enemy.health -= damage + game.effects.sum((), "Attack");
        }
    }
    !hits.is_empty()
}

/// Says whether the hero was bitten.
fn move_enemies(game: &mut Dungeon, room: &Room) -> bool {
    let speed = room.enemy_speed * (1.0 - game.effects.sum((), "Slow"));
    let mut taken: Vec<_> = game.actors.iter(ENEMIES).map(|(_, enemy)| enemy.at).collect();
    let health = game.hero.health;
    game.actors.retain(&mut game.spawner, ENEMIES, |spawner, _, enemy| {
        enemy.energy += speed * FRAME.as_secs_f64();
        if enemy.energy < 1.0 {
            return true;
        }
        enemy.energy -= 1.0;
        let distance = enemy.at.distance(room.hero_at);
        if distance <= 1 {
            let damage = enemy.stats.damage - game.effects.sum((), "Armor");
            game.hero.health = game.hero.health.saturating_sub(damage as u32);
            // A bite takes two turns, which gives the hero time to turn round.
            enemy.energy -= 1.0;
            return true;
        }
        let mut ways = [Tile::UP, Tile::DOWN, Tile::LEFT, Tile::RIGHT].map(|step| enemy.at + step);
        spawner.dice.shuffle(&mut ways);
        if distance <= SIGHT {
            ways.sort_by_key(|to| to.distance(room.hero_at));
        }
        if let Some(to) = ways.into_iter().find(|to| room.map.is_floor(*to) && !taken.contains(to)) {
            taken.retain(|&at| at != enemy.at);
            taken.push(to);
            enemy.at = to;
        }
        true
    });
    game.hero.health < health
}
