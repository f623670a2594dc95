pub fn run(_: Option<std::path::PathBuf>, _: Option<std::path::PathBuf>) -> crate::diagnostic::Outcome<()> {
    Ok(())
}
