//! Writes an MP4 through ffmpeg. No text of the user's reaches its arguments.

use std::{
    fs,
    io::{self, Write},
    process::{Command, Stdio},
    thread,
};

use super::reel::Reel;
use crate::{
    diagnostic::{Code, Diagnostic, Outcome},
    project::{Output, unwritable},
};

/// Players want even sides and BT.709. A fixed number of threads keeps the bytes the same on any machine.
const ENCODING: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p -c:v libx264 \
    -crf 16 -preset fast -threads 4 -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 \
    -movflags +faststart -fflags +bitexact movie.mp4";

fn failed(cause: impl std::fmt::Display) -> Diagnostic {
    let hint = "install `ffmpeg` with libx264 and check the free space, or write a GIF or a PNG sequence";
    Diagnostic::new(Code::ExportFailed, format!("ffmpeg has not written the MP4: {cause}"), "a working ffmpeg", hint)
}

/// Stages the movie as the first file. Says whether it got to the end.
pub fn write(mut reel: Reel<'_>, output: &Output) -> Outcome<bool> {
    let (plan, staged) = (reel.plan, output.staged_path(0)?);
    let movie = staged.with_file_name("movie.mp4");
    let input =
        format!("-v error -xerror -f rawvideo -pix_fmt rgba -s {}x{} -r {} -i -", plan.size.x, plan.size.y, plan.fps);
    let mut ffmpeg = Command::new("ffmpeg")
        .args(input.split_whitespace().chain(ENCODING.split_whitespace()))
        .current_dir(movie.parent().expect("a staged file is in a folder"))
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|error| failed(format_args!("it cannot be started: {error}")))?;
    let mut pipe = ffmpeg.stdin.take().expect("its input is piped");
    let complaints = ffmpeg.stderr.take().expect("its messages are piped");
    let said = thread::spawn(|| io::read_to_string(complaints).unwrap_or_default());
    let played = reel.play(|_, frames| {
        frames.into_iter().try_for_each(|frame| pipe.write_all(frame.into_image().as_bytes()).map_err(failed))
    });
    drop(pipe);
    if matches!(played, Ok(false)) {
        _ = ffmpeg.kill();
    }
    let (status, said) = (ffmpeg.wait().map_err(failed)?, said.join().unwrap_or_default());
    match played {
        Ok(false) => return Ok(false),
        Err(error) if error.code != Code::ExportFailed => return Err(error),
        Ok(true) if status.success() => {}
        _ => return Err(failed(said.lines().next().map_or(status.to_string(), str::to_owned))),
    }
    fs::rename(movie, staged).map(|()| true).map_err(|error| unwritable(&plan.path, &error))
}
