//! Writes calls of blocks and their values as WGSL.

use super::{
    block::{Block, HookKind, Input, InputType, Parameter},
    curve::Tangent,
    names::ItemPath,
    read::Stack,
    value::{Driver, Value},
};

/// A curve whose line would be longer than this gets a line for each key.
const MAX_LINE_WIDTH: usize = 120;
/// The distance between the random keys that are handed out. A block may use all keys up to the next.
const KEY_STEP: u32 = 10;
/// The most arguments that `emberscope::keys` takes for the keys of one curve, and the size of a group of keys.
const KEYS_PER_CALL: usize = 8;

const PRELUDE: &str = "forgeax_vfx::prelude";
const CURVE: &str = "emberscope::curve";
const KEYS: &str = "emberscope::keys";
const SAMPLE: &str = "emberscope::sample";

/// Writes WGSL for one hook of a module.
pub struct Writer<'a> {
    stack: &'a Stack,
    hook: HookKind,
    next_key: u32,
    /// The items that what has been written refers to.
    pub items: Vec<ItemPath>,
}

/// Writes a float with as few digits as give it to six significant ones.
fn float(value: f64) -> String {
    format!("{:?}", format!("{value:.5e}").parse::<f64>().unwrap_or_default().clamp(-1e30, 1e30) + 0.0)
}

fn floats(numbers: &[f64]) -> String {
    numbers.iter().copied().map(float).collect::<Vec<_>>().join(", ")
}

fn vector(numbers: &[f64]) -> String {
    if numbers.len() == 1 { floats(numbers) } else { format!("vec{}({})", numbers.len(), floats(numbers)) }
}

/// Writes a call with each argument on a line of its own, one step further in than `margin`.
fn spread_call(function: &str, arguments: &[String], margin: &str, step: &str) -> String {
    let lines: String = arguments.iter().map(|argument| format!("{margin}{step}{argument},\n")).collect();
    format!("{function}(\n{lines}{margin})")
}

impl<'a> Writer<'a> {
    pub fn new(stack: &'a Stack, hook: HookKind) -> Self {
        // The greatest key may be the first of the three that `random_vec3` takes.
        let next_key = stack.greatest_key.map_or(0, |key| (key + 3).next_multiple_of(KEY_STEP));
        Self { stack, hook, next_key, items: Vec::new() }
    }

    /// Hands out a random key that the module does not use.
    pub fn free_key(&mut self) -> u32 {
        self.next_key += KEY_STEP;
        self.next_key - KEY_STEP
    }

    fn name(&mut self, module: &str, item: &str) -> String {
        self.items.push(ItemPath { module: module.to_owned(), item: item.to_owned() });
        self.stack.spelling(self.hook, module, item)
    }

    /// Writes the statement that calls a block. `value_of` gives each input its value.
    pub fn statement(&mut self, block: &Block, channel: usize, value_of: impl Fn(&Input) -> Value) -> String {
        let section = self.stack.section(self.hook);
        let mut text =
            block.module.as_ref().map_or(block.function.clone(), |module| self.name(module, &block.function));
        for (position, parameter) in block.parameters.iter().enumerate() {
            text += if position == 0 { "(" } else { ", " };
            text += &match parameter {
                Parameter::Context => section.context.clone(),
                Parameter::Particle => section.particle.clone(),
                Parameter::Custom => section.custom.clone().unwrap_or_default(),
                Parameter::Key => format!("{}u", self.free_key()),
                Parameter::Channel => format!("{channel}u"),
                Parameter::Input(input) => {
                    let last_line = text.rsplit('\n').next().unwrap_or_default();
                    self.value(&value_of(input), input, section.indentation.len() + last_line.len() + ");".len())
                }
            };
        }
        text + if block.parameters.is_empty() { "();" } else { ");" }
    }

    /// Writes a value into a line that has `line_width` other characters.
    pub fn value(&mut self, value: &Value, input: &Input, line_width: usize) -> String {
        let computed = match value {
            Value::Switch(is_on) => return is_on.to_string(),
            Value::Code(code) => return code.clone(),
            Value::Parameter { name, is_from_table: true } => return format!("vfx_parameters().{name}"),
            Value::Parameter { name, is_from_table: false } => return format!("forgeax_vfx_parameters.{name}"),
            Value::Constant(numbers) => {
                return match input.ty {
                    InputType::Signed => (numbers[0].round() as i32).to_string(),
                    InputType::Unsigned => format!("{}u", numbers[0].round() as u32),
                    _ => vector(numbers),
                };
            }
            Value::Random { key, low, high } => self.random(*key, low, high, input),
            Value::Curve { vector: factor, driver, keys } => {
                let keys = keys.iter().map(|key| {
                    let (function, slopes) = match key.tangent {
                        Tangent::Linear => ("key", vec![]),
                        Tangent::Smooth { slope } => ("smooth_key", vec![slope]),
                        Tangent::Broken { slope_in, slope_out } => ("broken_key", vec![slope_in, slope_out]),
                    };
                    format!("{}({})", self.name(KEYS, function), floats(&[vec![key.time, key.value], slopes].concat()))
                });
                let keys = keys.collect();
                let factor = if factor.is_empty() { String::new() } else { format!("{} * ", vector(factor)) };
                let curve = self.keyed("curve", driver, keys, line_width + factor.len());
                factor + &curve
            }
            Value::Gradient { driver, keys } => {
                let function = self.name(KEYS, "color_key");
                let keys = keys.iter().map(|key| format!("{function}({}, {})", float(key.time), vector(&key.color)));
                self.keyed("gradient", driver, keys.collect(), line_width)
                    + if input.ty.width() == 3 { ".rgb" } else { "" }
            }
        };
        match input.ty {
            InputType::Signed => format!("i32({computed})"),
            InputType::Unsigned => format!("u32({computed})"),
            _ => computed,
        }
    }

    /// Writes the start of a call that draws a random: of the first function in Spawn, and of the second in Update.
    fn draw(&mut self, functions: [&str; 2], key: Option<u32>) -> String {
        let function = functions[self.hook as usize];
        let name = self.name(if function.starts_with("vfx_") { PRELUDE } else { SAMPLE }, function);
        format!("{name}({}, {}u", self.stack.section(self.hook).context, key.unwrap_or_else(|| self.free_key()))
    }

    fn random(&mut self, key: Option<u32>, low: &[f64], high: &[f64], input: &Input) -> String {
        let ends = format!("{}, {}", vector(low), vector(high));
        match low.len() {
            1 => format!("{}, {ends})", self.draw(["random_range", "particle_range"], key)),
            // Each axis of a point or a velocity has a random of its own.
            3 if !input.is_color => {
                format!("mix({ends}, {}))", self.draw(["random_vec3", "particle_random_vec3"], key))
            }
            _ => format!("mix({ends}, {}))", self.draw(["vfx_random_spawn", "particle_random"], key)),
        }
    }

    fn driver(&mut self, driver: &Driver) -> String {
        let section = self.stack.section(self.hook);
        match driver {
            Driver::Life => format!("{}({})", self.name(CURVE, "life_fraction"), section.particle),
            Driver::Speed { slow, fast } => {
                format!("{}({}, {})", self.name(CURVE, "speed_fraction"), section.particle, floats(&[*slow, *fast]))
            }
            Driver::Time { seconds } => format!("fract({}.time / {})", section.context, float(*seconds)),
            Driver::Random { key } => self.draw(["vfx_random_spawn", "particle_random"], *key) + ")",
            Driver::Code(code) => code.clone(),
        }
    }

    /// Writes a call of `curveN` or `gradientN`, as `family` says. Keys are packed in groups until N is at most eight.
    fn keyed(&mut self, family: &str, driver: &Driver, mut keys: Vec<String>, line_width: usize) -> String {
        let margin = &self.stack.section(self.hook).indentation;
        let mut arguments = vec![self.driver(driver)];
        while arguments.len() - 1 + keys.len() > KEYS_PER_CALL && keys.len() >= KEYS_PER_CALL {
            let group: Vec<_> = arguments[..1].iter().cloned().chain(keys.drain(..KEYS_PER_CALL)).collect();
            arguments.push(spread_call(&self.name(KEYS, &format!("{family}_keys")), &group, &margin.repeat(2), margin));
        }
        arguments.extend(keys);
        let function = self.name(KEYS, &format!("{family}{}", arguments.len() - 1));
        let on_one_line = format!("{function}({})", arguments.join(", "));
        if line_width + on_one_line.len() <= MAX_LINE_WIDTH {
            on_one_line
        } else {
            spread_call(&function, &arguments, margin, margin)
        }
    }
}
