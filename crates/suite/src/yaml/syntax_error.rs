use super::scan;

/// Why a text is not YAML that we read. It never quotes the file, which could hold a secret.
#[derive(Debug)]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

impl SyntaxError {
    pub(super) fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into() }
    }

    /// Puts the parser's complaint in words that name the likely slip.
    pub(super) fn explain(text: &str, offset: usize, complaint: &str) -> Self {
        let line_start = scan::line_start(text, offset);
        let line = &text[line_start..scan::line_end(text, offset)];
        let indentation = &line[..line.len() - line.trim_start().len()];
        if let Some(tab) = indentation.find('\t') {
            return Self::new(line_start + tab, "YAML cannot be indented with tabs; use spaces");
        }
        // The parser takes such a line for a text, and often stumbles only on the next.
        let above = scan::line_start(text, text[..line_start].trim_end().len());
        if let Some(space) = [above, line_start].iter().find_map(|&it| no_break_space(text, it)) {
            let message = "this is a no-break space, as in text copied from a web page; type an \
                           ordinary space in its place";
            return Self::new(space, message);
        }
        let says = |words: &str| complaint.contains(words);
        let message = if says("tab") {
            "YAML allows no tab here; use spaces"
        } else if line.contains(": {{") || line.contains(": {%") {
            "YAML reads a text that starts with { as a map; put the whole text in quotes"
        } else if says("mapping values are not allowed") && line.matches(':').count() > 1 {
            "YAML reads \": \" as the start of a value; put the whole text in quotes"
        } else if says("mapping values are not allowed") {
            "a key cannot start here; line it up with the keys beside it, and check that the \
             line above has a space after its colon"
        } else if says("unknown anchor") {
            "no anchor of this name comes earlier; define it with &, or put a text that starts \
             with * in quotes"
        } else if says("escape") || says("hexadecimal") {
            "a backslash in double quotes starts an escape; use single quotes, or write \\\\"
        } else if says("trailing content") {
            "the text goes on after its closing quote; put the whole text in the other kind of \
             quotes"
        } else if says("quoted scalar") {
            "a quoted text is not closed; add the closing quote, and indent any further lines"
        } else if says("flow") || says("bracket") {
            "the brackets here do not match up; close each [ and {, put commas between items, \
             and put texts that hold brackets in quotes"
        } else if says("simple key") {
            "this line is neither \"key: value\" nor \"- item\"; add the colon, or indent it to \
             continue the text above"
        } else if says("recursion limit") {
            "values are nested too deeply; flatten them"
        } else {
            let cure = "check the indentation, and put texts that start with punctuation in quotes";
            return Self::new(offset, format!("this is not valid YAML ({complaint}); {cure}"));
        };
        Self::new(offset, message)
    }
}

/// One that stands in the indentation of the line that starts here, or just after its key.
fn no_break_space(text: &str, start: usize) -> Option<usize> {
    let (before, _) = text[start..scan::line_end(text, start)].split_once('\u{a0}')?;
    let key = before.trim_start_matches([' ', '-']);
    let is_key = |key: &str| key.chars().all(|c| c.is_alphanumeric() || c == '_');
    (key.is_empty() || key.strip_suffix(':').is_some_and(is_key)).then_some(start + before.len())
}
