//! Draws the Lab's histograms, a scatter plot of any two measures, and a plot of one measure over age.

use std::{collections::HashMap, sync::Arc};

use egui::{Align2, Color32, FontId, Mesh, Painter, Rect, Sense, Shape, Stroke, Ui, remap, vec2};

use crate::{
    app::{theme, widgets},
    engine::sim::Particles,
    tools::analysis::{DensityMap, EmitterAnalysis, Histogram, Measure, Series, percentiles_by_age, shape::Quantity},
};

const MAX_SCATTER_POINTS: usize = 3000;

/// A plot axis whose measure the user can choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Axis {
    ScatterX,
    ScatterY,
    OverAge,
}

/// The plot data for one set of particles, cached until the particles change.
#[derive(Default)]
pub struct Plots {
    source: Option<(Arc<Particles>, Quantity)>,
    pub map: Option<Arc<DensityMap>>,
    /// A flat shape has no angle from its axis to speak of.
    is_flat: bool,
    histograms: Vec<(String, Histogram)>,
    series: Vec<(Measure, Arc<Series>)>,
    over_age: Option<OverAge>,
    /// The name of the measure that the user has chosen for each axis.
    chosen: HashMap<Axis, String>,
}

/// The data for plotting one measure against particle age.
struct OverAge {
    /// The particles of the study that this was computed from, which identify that study.
    born: Arc<Particles>,
    measure: Measure,
    /// The range of the age, followed by the range of the measure.
    ranges: [[f32; 2]; 2],
    rows: Vec<[f32; 4]>,
}

impl OverAge {
    fn of(study: &EmitterAnalysis, measure: &Measure, age: &Measure) -> Self {
        let [series, ages] =
            [measure, age].map(|measure| measure.series(&study.lifetime_sample, &study.shapes, Quantity::Velocity));
        Self {
            born: Arc::clone(&study.spawn_sample),
            measure: measure.clone(),
            ranges: [[0.0, ages.range()[1]], series.range()],
            rows: percentiles_by_age(&ages, &series),
        }
    }
}

/// Draws a chart's background and the labels of its horizontal range. Returns the area to plot in.
fn frame(ui: &mut Ui, height: f32, [low, high]: [f32; 2]) -> (Painter, Rect) {
    let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), height + 14.0), Sense::hover());
    let (painter, rect) = (ui.painter_at(whole), whole.with_max_y(whole.bottom() - 14.0));
    painter.rect_filled(rect, 4.0, theme::BAR);
    label(&painter, whole.left_bottom(), Align2::LEFT_BOTTOM, low);
    label(&painter, whole.right_bottom(), Align2::RIGHT_BOTTOM, high);
    (painter, rect.shrink(3.0))
}

fn label(painter: &Painter, position: egui::Pos2, anchor: Align2, value: f32) {
    painter.text(position, anchor, widgets::short(value), FontId::proportional(10.5), theme::DIM);
}

/// Labels the vertical range, and returns a function that maps data coordinates into `rect`.
fn axes(painter: &Painter, rect: Rect, [x, y]: [[f32; 2]; 2]) -> impl Fn(f32, f32) -> egui::Pos2 + use<> {
    label(painter, rect.left_top(), Align2::LEFT_TOP, y[1]);
    label(painter, rect.left_bottom(), Align2::LEFT_BOTTOM, y[0]);
    // The labels have a margin of their own, so that no point is drawn over them.
    let rect = rect.with_min_x(rect.left() + 36.0);
    let share = |value: f32, [low, high]: [f32; 2]| if high > low { remap(value, low..=high, 0.0..=1.0) } else { 0.5 };
    move |across, up| rect.lerp_inside(vec2(share(across, x), 1.0 - share(up, y)))
}

fn histogram_ui(ui: &mut Ui, title: &str, histogram: &Histogram, color: Color32) {
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.add(egui::Label::new(egui::RichText::new(title).size(11.5)).truncate());
    let (painter, rect) = frame(ui, 48.0, histogram.range);
    let top = histogram.frequencies.iter().chain(&histogram.expected).fold(0.0, |top, share| share.max(top)) * 1.08;
    let point =
        |bin: f32, share: f32| rect.lerp_inside(vec2(bin / histogram.frequencies.len() as f32, 1.0 - share / top));
    for (share, bin) in histogram.frequencies.iter().zip(0_u8..) {
        painter.rect_filled(
            Rect::from_two_pos(point(bin.into(), 0.0), point(f32::from(bin) + 0.85, *share)),
            0.0,
            color.gamma_multiply(0.75),
        );
    }
    let even = histogram.expected.iter().zip(0_u8..).map(|(share, bin)| point(f32::from(bin) + 0.5, *share));
    painter.add(Shape::line(even.collect(), Stroke::new(1.2, theme::TEXT)));
}

impl Plots {
    pub fn load(&mut self, particles: &Arc<Particles>, study: &EmitterAnalysis, quantity: Quantity) {
        if self
            .source
            .as_ref()
            .is_some_and(|(known, known_quantity)| Arc::ptr_eq(known, particles) && *known_quantity == quantity)
        {
            return;
        }
        let is_flat = study.shapes[quantity as usize].form.is_flat();
        let is_charted =
            |measure: &Measure| measure.is_charted_by_default() && !(is_flat && *measure == Measure::PolarCosine);
        let charted = Measure::all(&particles.program).into_iter().filter(is_charted);
        let histograms = charted
            .map(|measure| (measure.to_string(), measure.series(particles, &study.shapes, quantity).histogram()));
        *self = Self {
            source: Some((Arc::clone(particles), quantity)),
            map: DensityMap::from_particles(particles, &study.shapes, quantity).map(Arc::new),
            histograms: histograms.filter(|(_, histogram)| !histogram.frequencies.is_empty()).collect(),
            is_flat,
            series: Vec::new(),
            over_age: self.over_age.take(),
            chosen: std::mem::take(&mut self.chosen),
        };
    }

    fn series(&mut self, measure: &Measure, study: &EmitterAnalysis) -> Option<Arc<Series>> {
        let (particles, quantity) = self.source.as_ref()?;
        if self.series.iter().all(|(known, _)| known != measure) {
            self.series.push((measure.clone(), Arc::new(measure.series(particles, &study.shapes, *quantity))));
        }
        self.series.iter().find(|(known, _)| known == measure).map(|(_, series)| Arc::clone(series))
    }

    /// Draws the combo box that chooses an axis's measure, and returns the current choice.
    fn choice_ui<'a>(&mut self, ui: &mut Ui, axis: Axis, measures: &'a [Measure]) -> Option<&'a Measure> {
        let named = |name: &str| measures.iter().find(|measure| measure.to_string() == name);
        let default = match axis {
            Axis::ScatterX => "azimuth",
            Axis::ScatterY if self.is_flat => "radius",
            Axis::ScatterY => "polar cosine",
            Axis::OverAge => "speed",
        };
        let chosen_name = self.chosen.entry(axis).or_default();
        let chosen = named(chosen_name).or_else(|| named(default))?;
        egui::ComboBox::from_id_salt(axis).selected_text(chosen.to_string()).width(96.0).show_ui(ui, |ui| {
            measures
                .iter()
                .map(ToString::to_string)
                .for_each(|name| _ = ui.selectable_value(chosen_name, name.clone(), name));
        });
        Some(chosen)
    }

    pub fn ui(&mut self, ui: &mut Ui, study: &EmitterAnalysis, color: Color32) -> Option<()> {
        widgets::section(ui, "Against a uniform sampler");
        let across = ((ui.available_width() / 140.0) as usize).max(1);
        for row in self.histograms.chunks(across) {
            ui.columns(across, |columns| {
                columns
                    .iter_mut()
                    .zip(row)
                    .for_each(|(ui, (title, histogram))| histogram_ui(ui, title, histogram, color))
            });
        }
        let measures = Measure::all(&self.source.as_ref()?.0.program);

        widgets::section(ui, "Scatter");
        let both = ui.horizontal(|ui| {
            Some((
                self.choice_ui(ui, Axis::ScatterY, &measures)?,
                ui.weak("over"),
                self.choice_ui(ui, Axis::ScatterX, &measures)?,
            ))
        });
        let (up, _, along) = both.inner?;
        let (up, along) = (self.series(up, study)?, self.series(along, study)?);
        let (painter, rect) = frame(ui, 130.0, along.range());
        let (to_screen, mut dots) = (axes(&painter, rect, [along.range(), up.range()]), Mesh::default());
        let pairs = along.values.iter().zip(&up.values).step_by((along.values.len() / MAX_SCATTER_POINTS) | 1);
        for point in pairs.map(|(x, y)| to_screen(*x, *y)).filter(|point| point.is_finite()) {
            dots.add_colored_rect(Rect::from_center_size(point, vec2(1.6, 1.6)), color.gamma_multiply(0.6));
        }
        painter.add(dots);

        let age = measures.iter().find(|measure| measure.to_string() == "age")?;
        widgets::section(ui, "Over age");
        let measure = self.choice_ui(ui, Axis::OverAge, &measures)?;
        self.over_age.take_if(|known| !Arc::ptr_eq(&known.born, &study.spawn_sample) || known.measure != *measure);
        let OverAge { ranges, rows, .. } = &*self.over_age.get_or_insert_with(|| OverAge::of(study, measure, age));
        let (painter, rect) = frame(ui, 100.0, ranges[0]);
        let to_screen = axes(&painter, rect, *ranges);
        for [age, low, middle, high] in rows {
            painter.line_segment(
                [to_screen(*age, *low), to_screen(*age, *high)],
                Stroke::new(4.0, color.gamma_multiply(0.25)),
            );
            painter.circle_filled(to_screen(*age, *middle), 1.8, color);
        }
        painter.add(Shape::line(rows.iter().map(|row| to_screen(row[0], row[2])).collect(), Stroke::new(1.2, color)));
        Some(())
    }
}
