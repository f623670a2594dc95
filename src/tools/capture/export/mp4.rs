//! Writes an MP4 by piping raw frames to ffmpeg. No user-supplied text reaches ffmpeg's arguments.

use std::{
    fs,
    io::{self, Write},
    process::{Command, Stdio},
    thread,
};

use super::frame_renderer::FrameRenderer;
use crate::{
    effect::diagnostic::{Code, Diagnostic, Result},
    project::{Output, retry_while_held, unwritable},
};

/// The output arguments for ffmpeg. Video players need even dimensions and BT.709 colour. A fixed number of threads
/// keeps the bytes the same on any machine.
const OUTPUT_ARGUMENTS: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p -c:v libx264 \
    -crf 16 -preset fast -threads 4 -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 \
    -movflags +faststart -fflags +bitexact movie.mp4";

fn ffmpeg_error(cause: impl std::fmt::Display) -> Diagnostic {
    let how = match std::env::consts::OS {
        "windows" => "(`winget install ffmpeg`), start Emberscope again",
        "macos" => "(`brew install ffmpeg`)",
        _ => "with libx264",
    };
    let hint = format!("install `ffmpeg` {how} and check the free space, or write a GIF or a PNG sequence");
    Diagnostic::new(Code::ExportFailed, format!("ffmpeg has not written the MP4: {cause}"), "a working ffmpeg", hint)
}

fn ffmpeg_command() -> Command {
    #[cfg_attr(not(windows), expect(unused_mut))]
    let mut command = Command::new("ffmpeg");
    // The window has no console, so Windows would open one for ffmpeg.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        &mut command,
        windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
    );
    command
}

/// Renders the video and stages it as the first output file. Returns false if the export was cancelled.
pub fn write(mut renderer: FrameRenderer<'_>, output: &Output) -> Result<bool> {
    let plan = renderer.plan;
    let staged = output.staged_path(0)?;
    let movie = staged.with_file_name("movie.mp4");
    let input_arguments =
        format!("-v error -xerror -f rawvideo -pix_fmt rgba -s {}x{} -r {} -i -", plan.size.x, plan.size.y, plan.fps);
    let mut ffmpeg = ffmpeg_command()
        .args(input_arguments.split_whitespace().chain(OUTPUT_ARGUMENTS.split_whitespace()))
        .current_dir(movie.parent().expect("a staged file is in a folder"))
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|error| ffmpeg_error(format_args!("it cannot be started: {error}")))?;
    let mut pipe = ffmpeg.stdin.take().expect("its input is piped");
    let stderr = ffmpeg.stderr.take().expect("its messages are piped");
    let stderr_reader = thread::spawn(|| io::read_to_string(stderr).unwrap_or_default());
    let rendered = renderer.render_all(|_, frames| {
        frames.into_iter().try_for_each(|frame| pipe.write_all(frame.into_image().as_bytes()).map_err(ffmpeg_error))
    });
    drop(pipe);
    if matches!(rendered, Ok(false)) {
        _ = ffmpeg.kill();
    }
    let status = ffmpeg.wait().map_err(ffmpeg_error)?;
    let messages = stderr_reader.join().unwrap_or_default();
    match rendered {
        Ok(false) => return Ok(false),
        Err(error) if error.code != Code::ExportFailed => return Err(error),
        Ok(true) if status.success() => {}
        _ => return Err(ffmpeg_error(messages.lines().next().map_or(status.to_string(), str::to_owned))),
    }
    retry_while_held(|| fs::rename(&movie, &staged)).map(|()| true).map_err(|error| unwritable(&plan.path, &error))
}
