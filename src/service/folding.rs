//! Names as people search for them and sort them.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// In lower case and without accents, in any script. It holds no control character.
pub fn fold(text: &str) -> String {
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    let letters = text.nfkd().flat_map(char::to_lowercase);
    for letter in letters.filter(|&letter| !is_combining_mark(letter) && !letter.is_control()) {
        match plain_spelling(letter) {
            Some(plain) => folded.push_str(plain),
            None => folded.push(letter),
        }
    }
    folded
}

/// Only the folded words, with one space between them: `Émile_Zola` and `emile  zola` give the same.
pub fn words(text: &str) -> String {
    Vec::from_iter(fold(text).split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())).join(" ")
}

/// Text whose bytes sort as people expect names to: `émile` beside `Emma`, and `emp 9` before `emp 10`.
pub fn sort_key(name: &str) -> String {
    /// A number is led by its length as one of the control characters, which no folded text has.
    const LONGEST_NUMBER: usize = 30;
    let folded = fold(name);
    let mut key = String::with_capacity(folded.len() + 2);
    let mut rest = folded.as_str();
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (text, from_number) = rest.split_at(start);
        let (number, after) = from_number.split_at(from_number.bytes().take_while(u8::is_ascii_digit).count());
        let number = number.trim_start_matches('0');
        key.push_str(text);
        key.push(char::from(1 + number.len().min(LONGEST_NUMBER) as u8));
        key.push_str(number);
        rest = after;
    }
    key + rest
}

/// For the letters that Unicode does not take apart.
fn plain_spelling(letter: char) -> Option<&'static str> {
    Some(match letter {
        'ß' => "ss",
        'æ' => "ae",
        'œ' => "oe",
        'ø' => "o",
        'ł' => "l",
        'đ' | 'ð' => "d",
        'þ' => "th",
        'ħ' => "h",
        'ı' => "i",
        'ς' => "σ",
        '’' | 'ʼ' => "'",
        _ => return None,
    })
}
