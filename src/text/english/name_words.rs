//! What a word says of the name that it stands in or beside.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::names::SHORT_TITLES;
use super::phrases::{MONTHS, RELATIVES, WEEKDAYS};
use crate::text::tokens::{Token, word_hash};

#[derive(Clone, Copy)]
pub enum NameWord {
    /// Any word that stands before a person's name and is no part of it.
    Title,
    /// A title that tells nothing of who its bearer is.
    Courtesy,
    /// A title that takes a place, as in "Duke of Tarn".
    Nobility,
    /// It stands before a title, as in "Deputy Director".
    TitleModifier,
    /// The last word of a name of that kind, or the one before its "of".
    OrganisationHead,
    PlaceHead,
    OtherHead,
    /// A head or a title that is a common surname too.
    AlsoSurname,
    /// The first word of a place's name.
    PlaceOpener,
    /// "The town of Tarn" is Tarn.
    Settlement,
    /// It stands before the name of a work, as in "the film Tarn".
    Work,
    Relative,
    Speech,
    /// A small word inside a person's or a place's name.
    Particle,
    /// It tells a person from a parent of the same name.
    Generation,
    /// It is written with a full stop inside a name.
    Abbreviation,
    LegalForm,
    Month,
    Weekday,
    /// It follows a name and a hyphen, as in "Tarn-based".
    Compound,
    /// It follows a number, as an era or a time zone does.
    AfterNumber,
}

const LISTS: [(NameWord, &str); 20] = {
    use NameWord::*;
    [
        (
            Title,
            "president senator governor general colonel captain admiral lieutenant major judge justice minister chancellor secretary \
            pope bishop archbishop cardinal mayor director chairman chairwoman chair ceo cfo cto coo cio cmo officer founder spokesman \
            spokeswoman spokesperson manager coach commissioner attorney sheriff detective sergeant inspector superintendent constable \
            congressman congresswoman representative councillor councilman councilwoman ambassador premier speaker leader editor \
            producer actor actress singer author rabbi imam sheikh pastor commander marshal brigadier corporal principal treasurer \
            analyst chief executive prosecutor mp pm sultan tsar presidents senators",
        ),
        (Courtesy, "mr mrs ms miss dr prof professor sir dame madame rev reverend hon fr"),
        (
            Nobility,
            "king queen prince princess emperor empress duke duchess count countess baron baroness marquis viscount lord lady",
        ),
        (
            TitleModifier,
            "former deputy acting senior assistant associate vice prime foreign managing head co the finance defense defence marketing \
            financial operating technology operations communications interior health education district supreme rear grand crown first",
        ),
        (
            OrganisationHead,
            "university college school institute institution academy hospital company corporation group bank records studios pictures \
            press times news post journal magazine party army navy force forces union league club association society council committee \
            court department ministry office congress senate parliament assembly legislature airlines airways motors foundation band \
            orchestra agency commission board bureau service services systems technologies industries holdings partners associates fc \
            federation organization organisation authority administration network corps regiment division police trust fund church \
            conservatory seminary entertainment communications electric media tribune herald team movement alliance government",
        ),
        (
            PlaceHead,
            "city county island islands isle river sea ocean bay valley mountains mountain park street road avenue square bridge hall \
            house palace castle cathedral temple abbey museum gallery library airport station center centre stadium theatre theater \
            cemetery empire kingdom republic province region district parish township territory oblast prefecture lake hill hills beach \
            springs falls heights creek coast gulf desert peninsula canal forest harbor harbour",
        ),
        (
            OtherHead,
            "war revolution battle siege act treaty prize award awards medal order cup games festival championship championships \
            olympics bowl series show day age era program programme project conference convention tour trophy index plan report",
        ),
        (
            AlsoSurname,
            "hall park church hill hills lake street house temple castle day parish post forest beach king queen prince bishop pope \
            major judge lord duke marshal singer baron justice abbey bay",
        ),
        (
            PlaceOpener,
            "new north south east west northern southern eastern western upper lower san santa los las fort port mount mt lake cape county",
        ),
        (
            Settlement,
            "city town village hamlet suburb borough township county state province region district island capital neighborhood",
        ),
        (
            Work,
            "film movie novel book album song single play musical opera series sitcom drama comedy documentary game show memoir",
        ),
        (
            Relative,
            "spouse partner girlfriend boyfriend fiancee married marry marrying wed née nee divorced",
        ),
        (Speech, "said says told wrote explained added"),
        (Particle, "de del della der den di da dos du van von la le bin ibn al el y ter upon zu"),
        (Generation, "jr sr ii iii iv v vi vii viii ix xi xii xiii xiv xv xvi"),
        (Abbreviation, "st ste mt ft jr sr bros"),
        (LegalForm, "inc ltd corp corporation co llc llp plc gmbh limited incorporated"),
        (Month, "jan feb mar apr jun jul aug sep sept oct nov dec"),
        (Compound, "based born era like area wide style led run made bound class only type"),
        (AfterNumber, "am pm bc ad bce ce est edt cst cdt pst pdt gmt utc bst et pt"),
    ]
};

/// All the lists that a word is in.
#[derive(Clone, Copy, Default)]
pub struct NameWords(u32);

impl NameWords {
    pub fn of(token: Token) -> Self {
        static ALL: LazyLock<FxHashMap<u64, NameWords>> = LazyLock::new(|| {
            use NameWord::*;
            let mut all: FxHashMap<u64, NameWords> = FxHashMap::default();
            let mut add = |list: NameWord, word: &str| {
                let lists = all.entry(word_hash(&word.to_lowercase())).or_default();
                lists.0 |= 1 << list as u32;
                if matches!(list, Courtesy | Nobility) {
                    lists.0 |= 1 << Title as u32;
                }
            };
            for (list, words) in LISTS {
                words.split_whitespace().for_each(|word| add(list, word));
            }
            for (list, words) in [
                (Title, SHORT_TITLES),
                (Abbreviation, SHORT_TITLES),
                (Relative, RELATIVES),
                (Month, &MONTHS),
                (Weekday, &WEEKDAYS),
            ] {
                words.iter().for_each(|word| add(list, word));
            }
            all
        });
        ALL.get(&token.word).copied().unwrap_or_default()
    }

    #[inline]
    pub fn has(self, list: NameWord) -> bool {
        self.0 >> list as u32 & 1 == 1
    }

    pub fn is_head(self) -> bool {
        self.has(NameWord::OrganisationHead)
            || self.has(NameWord::PlaceHead)
            || self.has(NameWord::OtherHead)
            || self.has(NameWord::LegalForm)
    }

    /// Whether it is a head that no person is called by.
    pub fn is_sure_head(self) -> bool {
        self.is_head() && !self.has(NameWord::AlsoSurname)
    }
}

const DEMONYMS: &[&str] = &[
    "french",
    "dutch",
    "german",
    "greek",
    "swiss",
    "welsh",
    "czech",
    "thai",
    "soviet",
    "arab",
    "israeli",
    "iraqi",
    "pakistani",
    "saudi",
    "latin",
    "muslim",
    "hindu",
    "catholic",
];
const DEMONYM_ENDINGS: [&str; 7] = ["ian", "ish", "ese", "can", "ean", "ist", "ic"];

/// Whether a word looks like "Norwegian" or "Baptist".
pub fn looks_like_demonym(token: Token, text: &str) -> bool {
    let word = token.text(text);
    let word = word
        .strip_suffix('s')
        .filter(|word| word.ends_with("an") || word.ends_with("ist"))
        .unwrap_or(word);
    token.is_any(DEMONYMS)
        || word.len() > 4 && DEMONYM_ENDINGS.iter().any(|ending| word.ends_with(ending))
}
