//! A sweep's metrics against its first axis: the mean over seeds, and one standard deviation.

use std::io::Write;
use std::ops::Range;
use std::sync::Once;

use flockwork_loader::Error;
use flockwork_loader::front_end::extension;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::results::SweepResults;
use super::study::Sweep;
use crate::metrics::Metric;
use crate::output::OutputFile;

/// The width and height of each metric's panel.
const PANEL: (u32, u32) = (640, 400);

/// The height of a line of the legend, which stands above the panels.
const LEGEND_ROW: u32 = 22;

/// The palette of Okabe and Ito, which the color-blind can tell apart.
const COLORS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

struct Figure<'a> {
    key: &'a str,
    /// The labels of the values if they are not numbers. Such values are drawn at 0, 1, 2 and so
    /// on.
    categories: Option<&'a [String]>,
    panels: Vec<(String, Vec<Curve>)>,
}

struct Curve {
    label: String,
    /// Each point holds the setting's value, the mean and the standard deviation.
    points: Vec<[f64; 3]>,
}

impl Sweep {
    /// Checks that [`SweepResults::plot`] could write to a file of this name, before any run.
    ///
    /// # Errors
    /// If the name does not end in `.svg` or `.png`, or nothing is varied.
    pub fn check_plot(&self, file: &OutputFile) -> Result<(), Error> {
        let problem = if self.settings.axes.is_empty() {
            "a plot needs a setting that is varied"
        } else if !matches!(extension(file.path()).as_str(), "svg" | "png") {
            "a plot's name must end in `.svg` or `.png`"
        } else {
            return Ok(());
        };
        Err(Error::input(problem).in_file(file.path()))
    }
}

impl SweepResults<'_> {
    /// Draws a panel for each metric that was asked for by name, or else for polarization, with a
    /// curve for each combination of the axes after the first.
    ///
    /// # Errors
    /// As for [`Sweep::check_plot`], or if a run is left to do or writing fails.
    pub fn plot(&self, mut file: OutputFile) -> Result<(), Error> {
        static FONT: Once = Once::new();
        FONT.call_once(|| {
            // The result is ignored, because a broken font would be reported when drawing.
            let _ = plotters::style::register_font(
                "sans-serif",
                FontStyle::Normal,
                dejavu::sans::regular(),
            );
        });
        self.sweep.check_plot(&file)?;
        let figure = self.figure()?;
        let bytes = if extension(file.path()) == "svg" { figure.svg() } else { figure.png() };
        let bytes = bytes.map_err(|error| file.failed(error))?;
        file.write_all(&bytes).map_err(|error| file.failed(error))?;
        file.finish()
    }

    fn figure(&self) -> Result<Figure<'_>, Error> {
        let sweep = self.sweep;
        let (key, values) = &sweep.settings.axes[0].columns[0];
        let number = |value: &String| value.parse().ok().filter(|value: &f64| value.abs() <= 1e30);
        let numbers: Option<Vec<f64>> = values.iter().map(number).collect();
        let categories = numbers.is_none().then_some(&values[..]);
        let places = numbers.unwrap_or_else(|| (0..values.len()).map(|step| step as f64).collect());

        let is_wanted =
            |metric: &Metric| !sweep.settings.metrics.is_empty() || *metric == Metric::Polarization;
        let (others, mut panels) = (sweep.points.len() / values.len(), Vec::new());
        for (column, metric) in
            sweep.metrics.iter().enumerate().filter(|(_, metric)| is_wanted(metric))
        {
            let mut curves = Vec::new();
            for other in 0..others {
                let mut points = Vec::new();
                for (step, &place) in places.iter().enumerate() {
                    let runs = self.runs(step * others + other)?;
                    let values: Vec<f64> =
                        runs.iter().filter_map(|run| run.1.values[column]).collect();
                    points
                        .extend(spread(&values).map(|(mean, deviation)| [place, mean, deviation]));
                }
                let labels = sweep.steps(other).skip(1).flat_map(|(axis, step)| axis.at(step));
                let labels = labels.map(|(key, value)| {
                    format!("{} = {value}", key.strip_prefix("flocks.").unwrap_or(key))
                });
                let mut curve = Curve { label: labels.collect::<Vec<_>>().join(", "), points };
                if sweep.settings.carry && categories.is_none() {
                    curves.extend(curve.split_by_direction());
                } else {
                    curve.points.sort_by(|a, b| a[0].total_cmp(&b[0]));
                    curves.push(curve);
                }
            }
            panels.push((metric.to_string(), curves));
        }
        Ok(Figure { key, categories, panels })
    }
}

/// The mean and the sample standard deviation, which is 0 for a single value.
fn spread(values: &[f64]) -> Option<(f64, f64)> {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (count > 0.0).then(|| (mean, (squares / (count - 1.0).max(1.0)).sqrt()))
}

impl Curve {
    /// Splits the curve wherever the setting changes direction.
    fn split_by_direction(self) -> Vec<Self> {
        let steps: Vec<&[[f64; 3]; 2]> =
            self.points.array_windows().filter(|[a, b]| a[0] != b[0]).collect();
        let rises = |[a, b]: &[[f64; 3]; 2]| b[0] > a[0];
        let legs = steps.chunk_by(|one, next| rises(one) == rises(next)).map(|leg| {
            let way = if rises(leg[0]) { "going up" } else { "coming down" };
            Self {
                label: format!("{way}, {}", self.label).trim_end_matches(", ").to_owned(),
                points: [leg[0][0]].into_iter().chain(leg.iter().map(|step| step[1])).collect(),
            }
        });
        let legs: Vec<Self> = legs.collect();
        if legs.is_empty() { vec![self] } else { legs }
    }
}

impl Figure<'_> {
    fn size(&self, scale: u32) -> (u32, u32) {
        (PANEL.0 * scale, (self.legend_height() + PANEL.1 * self.panels.len() as u32) * scale)
    }

    /// Returns the curves that the legend names. Every panel has the same curves. The list is
    /// capped, since the colors repeat.
    fn legend(&self) -> &[Curve] {
        let curves =
            self.panels.first().map(|(_, curves)| curves).filter(|curves| curves.len() > 1);
        curves.map_or(&[], |curves| &curves[..curves.len().min(3 * COLORS.len())])
    }

    fn legend_height(&self) -> u32 {
        self.legend().len() as u32 * LEGEND_ROW
    }

    fn svg(&self) -> Result<Vec<u8>, String> {
        let mut text = String::new();
        let canvas = SVGBackend::with_string(&mut text, self.size(1)).into_drawing_area();
        self.draw(canvas, 1).map_err(|error| error.to_string())?;
        Ok(text.into_bytes())
    }

    fn png(&self) -> Result<Vec<u8>, String> {
        const SCALE: u32 = 2;
        let (width, height) = self.size(SCALE);
        let mut picture =
            tiny_skia::Pixmap::new(width, height).ok_or("there are too many panels")?;
        let mut pixels = vec![0; picture.pixels().len() * 3];
        let canvas = BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area();
        self.draw(canvas, SCALE).map_err(|error| error.to_string())?;
        for (opaque, &[red, green, blue]) in
            picture.data_mut().as_chunks_mut().0.iter_mut().zip(pixels.as_chunks().0)
        {
            *opaque = [red, green, blue, 255];
        }
        picture.encode_png().map_err(|error| error.to_string())
    }

    fn draw<B: DrawingBackend>(
        &self,
        canvas: DrawingArea<B, Shift>,
        scale: u32,
    ) -> Result<(), DrawingAreaErrorKind<B::ErrorType>> {
        let font = ("sans-serif", 16 * scale);
        canvas.fill(&WHITE)?;
        let (legend, canvas) = canvas.split_vertically(self.legend_height() * scale);
        for ((curve, color), row) in self.legend().iter().zip(COLORS.iter().cycle()).zip(0..) {
            let at = |x: u32, y: u32| ((x * scale) as i32, ((row * LEGEND_ROW + y) * scale) as i32);
            legend
                .draw(&PathElement::new([at(72, 15), at(90, 15)], color.stroke_width(2 * scale)))?;
            legend.draw(&Text::new(curve.label.as_str(), at(98, 8), font))?;
        }
        for (area, (metric, curves)) in
            canvas.split_evenly((self.panels.len(), 1)).iter().zip(&self.panels)
        {
            let points = curves.iter().flat_map(|curve| &curve.points);
            let across = match self.categories {
                Some(names) => -0.5..names.len() as f64 - 0.5,
                None => span(points.clone().map(|point| point[0])),
            };
            let up =
                span(points.flat_map(|[_, mean, deviation]| [mean - deviation, mean + deviation]));
            let mut chart = ChartBuilder::on(area)
                .margin(12 * scale)
                .x_label_area_size(44 * scale)
                .y_label_area_size(60 * scale)
                .build_cartesian_2d(across, up)?;
            (chart.configure_mesh())
                .x_desc(self.key)
                .y_desc(metric)
                .x_label_formatter(&|&place| self.label(place))
                .label_style(font)
                .max_light_lines(0)
                .bold_line_style(BLACK.mix(0.08))
                .draw()?;
            for (Curve { points, .. }, color) in curves.iter().zip(COLORS.iter().cycle()) {
                let edge = |side: f64| {
                    points.iter().map(move |&[x, mean, deviation]| (x, mean + side * deviation))
                };
                let band: Vec<_> = edge(1.0).chain(edge(-1.0).rev()).collect();
                chart.draw_series((band.len() > 2).then(|| Polygon::new(band, color.mix(0.18))))?;
                chart.draw_series(
                    edge(0.0).map(|point| Circle::new(point, 3 * scale, color.filled())),
                )?;
                chart.draw_series(LineSeries::new(edge(0.0), color.stroke_width(2 * scale)))?;
            }
        }
        canvas.present()
    }

    fn label(&self, place: f64) -> String {
        let Some(names) = self.categories else { return (place as f32).to_string() };
        let is_whole = place > -0.5 && (place - place.round()).abs() < 1e-6;
        names.get(place.round() as usize).filter(|_| is_whole).cloned().unwrap_or_default()
    }
}

/// The range of `values`, with some room around it.
fn span(values: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    let [low, high] = [f64::min, f64::max].map(|pick| values.clone().reduce(pick).unwrap_or(0.0));
    let room = if high - low > 1e-6 * high.abs() {
        (high - low) * 0.04
    } else {
        (high.abs() * 0.1).max(0.1)
    };
    low - room..high + room
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spread_is_the_sample_standard_deviation() {
        assert_eq!(spread(&[1.0, 3.0, 5.0]), Some((3.0, 2.0)));
        assert_eq!([spread(&[7.0]), spread(&[])], [Some((7.0, 0.0)), None]);
    }
}
