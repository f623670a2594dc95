// The tone-mapping curves, which turn linear light into colours that a display can show, and their inverses. An inverse
// returns a light that its curve maps to the given colour, where there is one.
#define_import_path emberscope::engine::tone_curve

// These constants are the indices of variants of `source::ToneMap`.
const SOFT_TONE_MAP = 0u;
const ACES_TONE_MAP = 2u;
const AGX_TONE_MAP = 3u;

// Returns the crosstalk that bright channels add to all three channels, as on film, so that a hot core turns white.
fn crosstalk(light: vec3<f32>) -> f32 {
    return dot(max(light - 1.0, vec3(0.0)), vec3(0.016, 0.03, 0.02));
}

// Applies the soft curve. Dim colours pass unchanged, so an artist sees what was authored. Bright colours roll off
// channel by channel.
fn soft_curve(light: vec3<f32>) -> vec3<f32> {
    let with_crosstalk = light + crosstalk(light);
    return with_crosstalk * inverseSqrt(1.0 + with_crosstalk * with_crosstalk);
}

// Inverts the soft curve. White gives a light of 16, which maps back to white in 8 bits.
fn inverse_soft_curve(color: vec3<f32>) -> vec3<f32> {
    let with_crosstalk = color * inverseSqrt(max(1.0 - color * color, vec3(1.0 / 256.0)));
    // The crosstalk depends on the unknown light, so it is found by iteration. Each step cuts the error at least
    // fifteen times.
    let first_estimate = with_crosstalk - crosstalk(with_crosstalk);
    let second_estimate = with_crosstalk - crosstalk(first_estimate);
    return max(with_crosstalk - crosstalk(second_estimate), vec3(0.0));
}

// Returns the vector that `matrix` maps to `product`, by Cramer's rule.
fn solve(matrix: mat3x3<f32>, product: vec3<f32>) -> vec3<f32> {
    let cofactors = mat3x3(cross(matrix[1], matrix[2]), cross(matrix[2], matrix[0]), cross(matrix[0], matrix[1]));
    return product * cofactors / determinant(matrix);
}

// Stephen Hill's fit of the ACES reference rendering and sRGB output transforms: a matrix, a ratio of two quadratics
// in each channel, and another matrix. The fit is dark, so the light is first brightened, as it is in three.js.
const ACES_GAIN = 1.0 / 0.6;
const ACES_INPUT = mat3x3<f32>(0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
const ACES_OUTPUT = mat3x3<f32>(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);
// The coefficients of the square, the linear term and the constant.
const ACES_NUMERATOR = vec3<f32>(1.0, 0.0245786, -0.000090537);
const ACES_DENOMINATOR = vec3<f32>(0.983729, 0.4329510, 0.238081);

fn aces_curve(light: vec3<f32>) -> vec3<f32> {
    let graded = ACES_INPUT * light * ACES_GAIN;
    let terms = mat3x3(graded * graded, graded, vec3(1.0));
    return saturate(ACES_OUTPUT * ((terms * ACES_NUMERATOR) / (terms * ACES_DENOMINATOR)));
}

fn inverse_aces_curve(color: vec3<f32>) -> vec3<f32> {
    let ratio = saturate(solve(ACES_OUTPUT, color));
    let a = ACES_NUMERATOR.x - ratio * ACES_DENOMINATOR.x;
    let b = ACES_NUMERATOR.y - ratio * ACES_DENOMINATOR.y;
    let c = ACES_NUMERATOR.z - ratio * ACES_DENOMINATOR.z;
    let graded = (sqrt(b * b - 4.0 * a * c) - b) / (2.0 * a);
    // The curve maps the dimmest lights to black too, and black must not come back as one of them.
    return max(solve(ACES_INPUT, graded) / ACES_GAIN, vec3(0.0)) * f32(any(color > vec3(0.0)));
}

// Troy Sobotka's AgX: a matrix that moves the primaries inwards, a logarithm over 16.5 stops, a sigmoid around middle
// grey, the inverse of the matrix, and a display's gamma.
const AGX_INSET = mat3x3<f32>(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
const AGX_MIDDLE_GREY = 0.18;
const AGX_SLOPE_PER_STOP = 2.0 / 16.5;
const AGX_GAMMA = 2.2;
// The powers of the sigmoid's toe and shoulder, and the scales with which they reach black 10 stops below middle grey
// and white 6.5 stops above it.
const AGX_POWERS = vec2<f32>(3.0, 3.25);
const AGX_SCALES = vec2<f32>(-0.51228, 0.54147);

// Picks the toe's or the shoulder's value for each channel, by the sign of its distance from middle grey.
fn toe_or_shoulder(values: vec2<f32>, from_grey: vec3<f32>) -> vec3<f32> {
    return select(vec3(values.x), vec3(values.y), from_grey > vec3(0.0));
}

// Raises to a power. Unlike `pow`, it is defined for a base of zero or less, which counts as zero.
fn power_of(base: vec3<f32>, exponent: vec3<f32>) -> vec3<f32> {
    return select(vec3(0.0), pow(max(base, vec3(1e-10)), exponent), base > vec3(0.0));
}

fn agx_curve(light: vec3<f32>) -> vec3<f32> {
    let stops = clamp(log2(max(AGX_INSET * light, vec3(1e-10)) / AGX_MIDDLE_GREY), vec3(-10.0), vec3(6.5));
    let power = toe_or_shoulder(AGX_POWERS, stops);
    let straight = stops * AGX_SLOPE_PER_STOP;
    let flattening = 1.0 + power_of(straight / toe_or_shoulder(AGX_SCALES, stops), power);
    return saturate(power_of(solve(AGX_INSET, 0.5 + straight / pow(flattening, 1.0 / power)), vec3(AGX_GAMMA)));
}

fn inverse_agx_curve(color: vec3<f32>) -> vec3<f32> {
    let curved = saturate(AGX_INSET * power_of(color, vec3(1.0 / AGX_GAMMA))) - 0.5;
    let power = toe_or_shoulder(AGX_POWERS, curved);
    let flattening = 1.0 - power_of(curved / toe_or_shoulder(AGX_SCALES, curved), power);
    let inset = AGX_MIDDLE_GREY * exp2(curved / pow(flattening, 1.0 / power) / AGX_SLOPE_PER_STOP);
    // Black must not come back as the dim light at which the logarithm ends.
    return max(solve(AGX_INSET, inset), vec3(0.0)) * f32(any(color > vec3(0.0)));
}

// Applies one of the curves, given the index of a variant of `source::ToneMap`.
fn apply_tone_map(light: vec3<f32>, tone_map: u32) -> vec3<f32> {
    switch tone_map {
        case SOFT_TONE_MAP: { return soft_curve(light); }
        case ACES_TONE_MAP: { return aces_curve(light); }
        case AGX_TONE_MAP: { return agx_curve(light); }
        default: { return saturate(light); }
    }
}

fn srgb_from_linear(color: vec3<f32>) -> vec3<f32> {
    return select(1.055 * pow(max(color, vec3(1e-6)), vec3(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3(0.0031308));
}

// Inverts the curve that a material's texture was made with.
fn inverse_tone_map(color: vec3<f32>) -> vec3<f32> {
#ifdef TONE_MAPPED_ACES
    return inverse_aces_curve(color);
#else ifdef TONE_MAPPED_AGX
    return inverse_agx_curve(color);
#else
    return inverse_soft_curve(color);
#endif
}
