//! Compares pictures with the reference images in `tests/references`.
//!
//! With `UPDATE_REFERENCES=1`, the tests write the references instead.

use std::{
    fs,
    path::{Path, PathBuf},
};

use image::{
    Rgb, RgbImage,
    codecs::png::{CompressionType, FilterType, PngEncoder},
};

/// How far a picture may be from its reference. Differences are in 8-bit levels, in a pixel's worst channel.
#[derive(Clone, Copy)]
pub struct Tolerance {
    /// A pixel that differs by more than this is an outlier.
    pub outlier_threshold: u8,
    pub max_outliers: usize,
    /// This catches a faint change of the whole picture, such as another exposure.
    pub max_mean_difference: f64,
}

pub fn is_updating() -> bool {
    std::env::var_os("UPDATE_REFERENCES").is_some_and(|value| value == "1")
}

pub fn reference_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/references").join(name)
}

/// One reference image, named by its path below `tests/references` without `.png`.
pub struct Reference {
    name: String,
    tolerance: Tolerance,
}

impl Reference {
    pub fn new(name: impl Into<String>, tolerance: Tolerance) -> Self {
        Self { name: name.into(), tolerance }
    }

    pub fn matches(&self, picture: &RgbImage) -> bool {
        self.load().is_ok_and(|expected| self.compare(&expected, picture).is_ok())
    }

    /// On a mismatch, writes the picture and its difference from the reference under `target`, and says where.
    pub fn check(&self, picture: &RgbImage) -> Result<(), String> {
        if is_updating() {
            save(picture, &self.path());
            return Ok(());
        }
        let expected = self.load()?;
        self.compare(&expected, picture).map_err(|mismatch| {
            let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("references");
            let [new, difference] = ["new", "diff"].map(|kind| folder.join(format!("{}.{kind}.png", self.name)));
            save(picture, &new);
            save(&difference_image(&expected, picture), &difference);
            format!(
                "{}: {mismatch}\n  new picture: {}\n  difference:  {}\n  If the change is meant, run the test with UPDATE_REFERENCES=1.",
                self.name,
                new.display(),
                difference.display()
            )
        })
    }

    fn path(&self) -> PathBuf {
        reference_path(&format!("{}.png", self.name))
    }

    fn load(&self) -> Result<RgbImage, String> {
        let image = image::open(self.path()).map_err(|error| {
            format!("{}: {error}. To create it, run the test with UPDATE_REFERENCES=1.", self.path().display())
        })?;
        Ok(image.into_rgb8())
    }

    fn compare(&self, expected: &RgbImage, picture: &RgbImage) -> Result<(), String> {
        if expected.dimensions() != picture.dimensions() {
            return Err(format!("the size is {:?}, not {:?}", picture.dimensions(), expected.dimensions()));
        }
        let Tolerance { outlier_threshold, max_outliers, max_mean_difference } = self.tolerance;
        let (mut outliers, mut total) = (0, 0.0);
        for (old, new) in expected.pixels().zip(picture.pixels()).filter(|(old, new)| old.0 != new.0) {
            let difference = pixel_difference(old, new);
            outliers += usize::from(difference > outlier_threshold);
            total += f64::from(difference);
        }
        let mean = total / f64::from(picture.width() * picture.height());
        if outliers <= max_outliers && mean <= max_mean_difference {
            return Ok(());
        }
        Err(format!(
            "{outliers} pixels differ by more than {outlier_threshold} levels ({max_outliers} may), \
             and the mean difference is {mean:.3} ({max_mean_difference} is allowed)"
        ))
    }
}

fn pixel_difference(Rgb(old): &Rgb<u8>, Rgb(new): &Rgb<u8>) -> u8 {
    old[0].abs_diff(new[0]).max(old[1].abs_diff(new[1])).max(old[2].abs_diff(new[2]))
}

/// Black where the pictures agree. Differences are amplified eight times, so that faint ones show.
fn difference_image(expected: &RgbImage, picture: &RgbImage) -> RgbImage {
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let difference = expected.get_pixel_checked(x, y).map_or(255, |old| pixel_difference(old, &picture[(x, y)]));
        Rgb([difference.saturating_mul(8); 3])
    })
}

fn save(picture: &RgbImage, path: &Path) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut bytes = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Best, FilterType::Adaptive);
    picture.write_with_encoder(encoder).unwrap();
    fs::write(path, bytes).unwrap();
}

/// Fails with all of the mismatches, so that one run shows the whole extent of a change.
#[track_caller]
pub fn assert_all_match(results: impl IntoIterator<Item = Result<(), String>>) {
    let mismatches: Vec<_> = results.into_iter().filter_map(Result::err).collect();
    assert!(mismatches.is_empty(), "these differ from their references:\n{}", mismatches.join("\n"));
}
