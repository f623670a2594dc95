// Curves and gradients through keys, which must be given in the order of their times. Before the first key and after
// the last, the value is that key's.
//
// WGSL has no function that takes any number of arguments, so there is one for each number of keys. They need no loop
// and no array: each keeps only the two keys around `t`, and interpolates between those once.
#define_import_path emberscope::keys

#import emberscope::curve::remap

// The nearest key at or before some time, and the nearest after it. A single key is both. Each holds its time in x,
// its value in y, its slope towards the other in z, and in w a 1 if that slope counts or a 0 for a straight line.
struct CurveSpan {
    before: vec4<f32>,
    after: vec4<f32>,
}

// A key that the curve reaches and leaves in straight lines.
fn key(time: f32, value: f32) -> CurveSpan {
    return CurveSpan(vec4(time, value, 0.0, 0.0), vec4(time, value, 0.0, 0.0));
}

// A key with one slope on its left and another on its right.
fn broken_key(time: f32, value: f32, slope_in: f32, slope_out: f32) -> CurveSpan {
    return CurveSpan(vec4(time, value, slope_out, 1.0), vec4(time, value, slope_in, 1.0));
}

// A key that the curve passes through with this slope.
fn smooth_key(time: f32, value: f32, slope: f32) -> CurveSpan {
    return broken_key(time, value, slope, slope);
}

// Of the keys of two spans, keeps the two around `t`.
fn nearest_curve_keys(t: f32, early: CurveSpan, late: CurveSpan) -> CurveSpan {
    return CurveSpan(select(early.before, late.before, t >= late.before.x), select(late.after, early.after, t < early.after.x));
}

// Evaluates a cubic Hermite spline, written as the straight line between its keys plus what each slope adds to that.
fn interpolate_curve(t: f32, span: CurveSpan) -> f32 {
    let share = remap(t, span.before.x, span.after.x);
    let duration = span.after.x - span.before.x;
    let rise = span.after.y - span.before.y;
    let leaving = (span.before.z * duration - rise) * span.before.w;
    let arriving = (span.after.z * duration - rise) * span.after.w;
    return span.before.y + share * (rise + (1.0 - share) * mix(leaving, -arriving, share));
}

// The curve through two keys, at the time `t`. The functions below take three to eight.
fn curve2(t: f32, a: CurveSpan, b: CurveSpan) -> f32 {
    return interpolate_curve(t, nearest_curve_keys(t, a, b));
}

fn curve3(t: f32, a: CurveSpan, b: CurveSpan, c: CurveSpan) -> f32 {
    return curve2(t, nearest_curve_keys(t, a, b), c);
}

fn curve4(t: f32, a: CurveSpan, b: CurveSpan, c: CurveSpan, d: CurveSpan) -> f32 {
    return curve3(t, nearest_curve_keys(t, a, b), c, d);
}

fn curve5(t: f32, a: CurveSpan, b: CurveSpan, c: CurveSpan, d: CurveSpan, e: CurveSpan) -> f32 {
    return curve4(t, nearest_curve_keys(t, a, b), c, d, e);
}

fn curve6(t: f32, a: CurveSpan, b: CurveSpan, c: CurveSpan, d: CurveSpan, e: CurveSpan, f: CurveSpan) -> f32 {
    return curve5(t, nearest_curve_keys(t, a, b), c, d, e, f);
}

fn curve7(t: f32, a: CurveSpan, b: CurveSpan, c: CurveSpan, d: CurveSpan, e: CurveSpan, f: CurveSpan, g: CurveSpan) -> f32 {
    return curve6(t, nearest_curve_keys(t, a, b), c, d, e, f, g);
}

fn curve8(t: f32, a: CurveSpan, b: CurveSpan, c: CurveSpan, d: CurveSpan, e: CurveSpan, f: CurveSpan, g: CurveSpan, h: CurveSpan) -> f32 {
    return curve7(t, nearest_curve_keys(t, a, b), c, d, e, f, g, h);
}

// Packs eight keys into one argument, for a curve that has more than eight. Pass the same `t` as to the curve.
fn curve_keys(t: f32, a: CurveSpan, b: CurveSpan, c: CurveSpan, d: CurveSpan, e: CurveSpan, f: CurveSpan, g: CurveSpan, h: CurveSpan) -> CurveSpan {
    let early = nearest_curve_keys(t, nearest_curve_keys(t, a, b), nearest_curve_keys(t, c, d));
    return nearest_curve_keys(t, early, nearest_curve_keys(t, nearest_curve_keys(t, e, f), nearest_curve_keys(t, g, h)));
}

// The nearest key of a gradient at or before some time, and the nearest after it. A single key is both.
struct GradientSpan {
    before_time: f32,
    after_time: f32,
    before: vec4<f32>,
    after: vec4<f32>,
}

// A key of a gradient.
fn color_key(time: f32, color: vec4<f32>) -> GradientSpan {
    return GradientSpan(time, time, color, color);
}

// Of the keys of two spans, keeps the two around `t`.
fn nearest_gradient_keys(t: f32, early: GradientSpan, late: GradientSpan) -> GradientSpan {
    let is_past_late = t >= late.before_time;
    let is_within_early = t < early.after_time;
    return GradientSpan(
        select(early.before_time, late.before_time, is_past_late),
        select(late.after_time, early.after_time, is_within_early),
        select(early.before, late.before, is_past_late),
        select(late.after, early.after, is_within_early),
    );
}

// Mixes the two colours of a span.
fn interpolate_gradient(t: f32, span: GradientSpan) -> vec4<f32> {
    return mix(span.before, span.after, remap(t, span.before_time, span.after_time));
}

// The gradient through two keys, at the time `t`. The functions below take three to eight.
fn gradient2(t: f32, a: GradientSpan, b: GradientSpan) -> vec4<f32> {
    return interpolate_gradient(t, nearest_gradient_keys(t, a, b));
}

fn gradient3(t: f32, a: GradientSpan, b: GradientSpan, c: GradientSpan) -> vec4<f32> {
    return gradient2(t, nearest_gradient_keys(t, a, b), c);
}

fn gradient4(t: f32, a: GradientSpan, b: GradientSpan, c: GradientSpan, d: GradientSpan) -> vec4<f32> {
    return gradient3(t, nearest_gradient_keys(t, a, b), c, d);
}

fn gradient5(t: f32, a: GradientSpan, b: GradientSpan, c: GradientSpan, d: GradientSpan, e: GradientSpan) -> vec4<f32> {
    return gradient4(t, nearest_gradient_keys(t, a, b), c, d, e);
}

fn gradient6(t: f32, a: GradientSpan, b: GradientSpan, c: GradientSpan, d: GradientSpan, e: GradientSpan, f: GradientSpan) -> vec4<f32> {
    return gradient5(t, nearest_gradient_keys(t, a, b), c, d, e, f);
}

fn gradient7(t: f32, a: GradientSpan, b: GradientSpan, c: GradientSpan, d: GradientSpan, e: GradientSpan, f: GradientSpan, g: GradientSpan) -> vec4<f32> {
    return gradient6(t, nearest_gradient_keys(t, a, b), c, d, e, f, g);
}

fn gradient8(t: f32, a: GradientSpan, b: GradientSpan, c: GradientSpan, d: GradientSpan, e: GradientSpan, f: GradientSpan, g: GradientSpan, h: GradientSpan) -> vec4<f32> {
    return gradient7(t, nearest_gradient_keys(t, a, b), c, d, e, f, g, h);
}

// Packs eight keys into one argument, for a gradient that has more than eight. Pass the same `t` as to the gradient.
fn gradient_keys(t: f32, a: GradientSpan, b: GradientSpan, c: GradientSpan, d: GradientSpan, e: GradientSpan, f: GradientSpan, g: GradientSpan, h: GradientSpan) -> GradientSpan {
    let early = nearest_gradient_keys(t, nearest_gradient_keys(t, a, b), nearest_gradient_keys(t, c, d));
    return nearest_gradient_keys(t, early, nearest_gradient_keys(t, nearest_gradient_keys(t, e, f), nearest_gradient_keys(t, g, h)));
}
