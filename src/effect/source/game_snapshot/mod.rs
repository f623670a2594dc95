//! Reads the snapshot that a running game gives of its players: the result of ForgeaX's `inspectPlayer`,
//! `inspectPlayers` or `host.inspect`, or of our own `Engine::inspect_players`.

mod text;

use std::sync::Arc;

use serde_json::Value;

use super::limits;
use crate::effect::diagnostic::{Code, Diagnostic, Result, SourceFile, Span};

/// The key that every player of a snapshot has, and that no file of ours has.
const GUID_KEY: &str = "assetGuid";
/// The latest step of an emitter that can be gone to. That is 19 hours at 60 steps a second.
const MAX_PHASE_TICK: u64 = 1 << 22;

/// The players of a running game at one moment. There is at least one.
#[derive(Debug)]
pub struct GameSnapshot {
    pub players: Vec<GamePlayer>,
}

/// One player of a running game.
#[derive(Debug)]
pub struct GamePlayer {
    /// The number by which the game knows the player.
    pub handle: u64,
    /// The GUID of the player's effect, in lower case.
    pub guid: String,
    pub guid_span: Span,
    pub seed: u32,
    /// The seconds of the player's latest step, with its time scale applied. It is 0 if the player is frozen or new.
    pub step_seconds: f64,
    /// The number of times that the player has been restarted.
    pub play_cycle: u64,
    pub emitters: Vec<GameEmitter>,
    /// All that the game has said of the player.
    pub json: Value,
}

/// One emitter of a game's player.
#[derive(Debug)]
pub struct GameEmitter {
    pub id: String,
    /// Is false if the game has masked the emitter.
    pub is_enabled: bool,
    /// The number of steps that the emitter has run in its play cycle.
    pub steps: u32,
    pub json: Value,
}

fn invalid(message: impl Into<Box<str>>) -> Diagnostic {
    let hint = format!("in the game's console, run `{}`, and paste or save all of it", GameSnapshot::CONSOLE_LINE);
    Diagnostic::new(
        Code::SnapshotInvalid,
        message,
        "the whole result of `inspectPlayers()` or `host.inspect(world)`",
        hint,
    )
}

/// Returns the players in a player, in a list of players, or in whatever wraps those.
fn players_in(value: &Value) -> Vec<&Value> {
    let is_player = |value: &Value| value.get(GUID_KEY).is_some();
    let first_found = |values: &mut dyn Iterator<Item = _>| values.map(players_in).find(|found| !found.is_empty());
    match value {
        _ if is_player(value) => Some(vec![value]),
        Value::Array(items) if items.iter().any(is_player) => Some(items.iter().collect()),
        Value::Array(items) => first_found(&mut items.iter()),
        Value::Object(members) => first_found(&mut members.values()),
        _ => None,
    }
    .unwrap_or_default()
}

impl GameSnapshot {
    /// The line that puts a snapshot on the clipboard, when it is run in the game's console.
    pub const CONSOLE_LINE: &str = "copy(JSON.stringify(world.getResource('VfxGpuRuntime').inspectPlayers()))";

    /// Decodes the bytes of a saved snapshot.
    pub fn decode(name: &str, bytes: &[u8]) -> Arc<SourceFile> {
        SourceFile::new(name, &text::decode(bytes))
    }

    /// Whether a file is meant as a snapshot, even a broken or an empty one.
    pub fn recognizes(file: &SourceFile) -> bool {
        let has_snapshot_keys = [GUID_KEY, "renderGeneration"].iter().any(|key| file.text.contains(key));
        let start: String = file.text.chars().filter(|letter| !letter.is_whitespace()).take(10).collect();
        has_snapshot_keys || ["[]", "[{\"player\"", "{\"player\":"].contains(&&*start)
    }

    pub fn parse(file: &Arc<SourceFile>) -> Result<Self> {
        let start = file.span(0..0);
        limits::TEXT_BYTES.check(file.text.len(), &start)?;
        let value = text::find_value(file)?.unwrap_or_default();
        let players = players_in(&value);
        limits::PLAYERS.check(players.len(), &start)?;
        if players.is_empty() {
            let compact: String = file.text.split_whitespace().collect();
            let error = match () {
                () if compact == "[]" || compact.contains("players\":[]") || compact.contains("players:[]") => {
                    invalid("this snapshot holds no player")
                        .with_hint("take it again while an effect plays in the game")
                }
                () if compact.contains("\"player\":") || compact.contains("renderGeneration") => {
                    invalid("this snapshot is cut short: it ends before it names an effect")
                }
                () => invalid("this is no snapshot of a game's players"),
            };
            return Err(error.at(&start));
        }
        // The players are in the order of the text, so each one's GUID follows the next mention of the key.
        let mut guid_spans =
            file.text.match_indices(GUID_KEY).map(|(offset, key)| file.span(offset..offset + key.len()));
        let players = players
            .into_iter()
            .enumerate()
            .map(|(index, player)| GamePlayer::read(player, index, guid_spans.next().unwrap_or_else(|| start.clone())));
        Ok(Self { players: players.collect::<Result<_>>()? })
    }
}

impl GamePlayer {
    fn read(json: &Value, index: usize, guid_span: Span) -> Result<Self> {
        let handle = json["player"].as_u64().unwrap_or(index as u64);
        let lacks = |key: &str, expected: &str| {
            let message = format!("`{key}` of player {handle} in this snapshot is missing, or is not {expected}");
            invalid(message).at(&guid_span)
        };
        let read_emitter = |emitter: &Value| {
            let phase_tick = match emitter.get("phaseTick") {
                Some(Value::Null) => None,
                tick => Some(tick.and_then(Value::as_u64).ok_or_else(|| lacks("phaseTick", "a whole number or null"))?),
            };
            if let Some(tick) = phase_tick.filter(|tick| *tick > MAX_PHASE_TICK) {
                let message = format!("player {handle} of this snapshot has run for {tick} steps");
                let hint = "restart the player in the game, and take the snapshot sooner";
                return Err(Diagnostic::limit(message, MAX_PHASE_TICK, hint).at(&guid_span));
            }
            Ok(GameEmitter {
                id: emitter["id"].as_str().ok_or_else(|| lacks("id", "the name of an emitter"))?.to_owned(),
                is_enabled: emitter["sessionEnabled"] != false,
                steps: phase_tick.map_or(0, |tick| tick as u32 + 1),
                json: emitter.clone(),
            })
        };
        let is_step = |seconds: &f64| *seconds == 0.0 || (1e-5..=1e3).contains(seconds);
        let emitters = json["emitters"].as_array().ok_or_else(|| lacks("emitters", "a list"))?;
        limits::EMITTERS.check(emitters.len(), &guid_span)?;
        Ok(Self {
            handle,
            guid: json[GUID_KEY].as_str().ok_or_else(|| lacks(GUID_KEY, "a GUID"))?.to_lowercase(),
            // JavaScript's bitwise operators give a seed's upper half as negative numbers.
            seed: json["seed"].as_i64().ok_or_else(|| lacks("seed", "a whole number"))? as u32,
            step_seconds: json["fixedDelta"]
                .as_f64()
                .filter(is_step)
                .ok_or_else(|| lacks("fixedDelta", "the seconds of a step"))?,
            play_cycle: json["lastCommitted"]["playCycle"].as_u64().unwrap_or(0),
            emitters: emitters.iter().map(read_emitter).collect::<Result<_>>()?,
            json: json.clone(),
            guid_span,
        })
    }

    /// Returns the tick rate whose ticks are as long as the player's latest step, if that step had a length.
    pub fn hz(&self) -> Option<f64> {
        let hz = Some(self.step_seconds.recip()).filter(|hz| hz.is_finite())?;
        // A step of a whole rate may have been rounded to single precision, or to six decimals.
        Some(if (hz.round() / hz - 1.0).abs() < 1e-4 { hz.round() } else { hz })
    }

    pub fn emitter(&self, id: &str) -> Option<&GameEmitter> {
        self.emitters.iter().find(|emitter| emitter.id == id)
    }
}
