//! The heights of a terrain, from a grayscale PNG file.

use std::io::Cursor;

use png::{BitDepth, Decoder, DecodingError, Limits, Transformations};

use crate::error::Error;
use crate::limits;

/// Paint programs and compression leave the channels of a gray, opaque pixel off by up to this share of white.
const STRAY: f32 = 0.05;

/// Returns the rows of the picture from top to bottom, with black as 0 and white as 1.
pub(crate) fn read(bytes: &[u8]) -> Result<Vec<Vec<f32>>, Error> {
    let unreadable = |error: DecodingError| {
        Error::input(format_args!("this is not a PNG file that can be read: {error}"))
            .with_help("save it as an 8- or 16-bit grayscale PNG")
    };
    let mut decoder = Decoder::new_with_limits(Cursor::new(bytes), Limits { bytes: 1 << 30 });
    // Paint programs save a gray picture with a palette, as RGB or with fewer bits, as they see fit.
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let (width, height) = reader.info().size();
    if width < 2 || height < 2 {
        return Err(Error::input(format_args!(
            "it has {width} by {height} pixels, and needs at least 2 by 2"
        )));
    }
    let needed =
        (u64::from(width) * u64::from(height)).saturating_mul(2 * limits::BYTES_PER_TRIANGLE);
    limits::check_memory(format_args!("a terrain of {width} by {height} pixels"), needed)?;
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut pixels).map_err(unreadable)?;

    let (size, white) =
        if frame.bit_depth == BitDepth::Sixteen { (2, 65535.0) } else { (1, 255.0) };
    let channels = frame.color_type.samples();
    let level = |pixel: &[u8], x: usize, y: usize| {
        let sample = |channel: usize| {
            pixel[channel * size..][..size]
                .iter()
                .fold(0.0, |high, &low| high * 256.0 + f32::from(low))
        };
        let mut colors = [0, 1, 2].map(|channel| sample(if channels >= 3 { channel } else { 0 }));
        colors.sort_by(f32::total_cmp);
        let [least, middle, most] = colors;
        let problem = if most - least > STRAY * white {
            "is in color"
        } else if channels % 2 == 0 && white - sample(channels - 1) > STRAY * white {
            "is transparent"
        } else {
            return Ok(middle / white);
        };
        Err(Error::input(format_args!("the pixel at {x}, {y} {problem}, so it has no height"))
            .with_help("save the picture as an 8- or 16-bit grayscale PNG, without transparency"))
    };
    let rows = pixels[..frame.buffer_size()].chunks_exact(frame.line_size).enumerate();
    rows.map(|(y, row)| {
        row.chunks_exact(channels * size).enumerate().map(|(x, pixel)| level(pixel, x, y)).collect()
    })
    .collect()
}
