//! Common given names, and the words that tell a person's gender.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::text::tokens::{Token, word_hash};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gender {
    Female,
    Male,
}

const FEMALE: &str = "abigail ada adelaide agnes aisha alexandra alice alicia alison amanda amelia amy ana andrea angela anita ann anna \
    anne annie audrey barbara beatrice bernice beth betty beverly bonnie brenda bridget camilla carla carmen carol carole caroline carolyn \
    catherine cecilia charlotte cheryl christina christine cindy claire clara claudia connie constance cynthia daisy deborah denise diana \
    diane dolores donna doris dorothy edith edna eileen elaine eleanor elena elisabeth eliza elizabeth ella ellen elsie emily emma erin \
    esther ethel eva evelyn fatima fiona florence frances gail georgia geraldine gertrude gladys gloria grace hannah harriet hazel heather \
    heidi helen helena henrietta hilary hillary holly ida ingrid irene isabel isabella isabelle jacqueline jane janet janice jeanne \
    jennifer jenny jessica jill joan joanna joanne josephine joy joyce judith judy julia julie karen kate katharine katherine kathleen \
    kathryn kathy katie kimberly kristin laura lauren lillian lily linda lisa lois louisa louise lucy lydia mabel margaret maria marian \
    marie marilyn marjorie martha mary matilda maureen megan melanie melissa michelle mildred miriam molly monica nancy naomi natalie \
    nicole nina nora norma olga olivia pamela patricia paula pauline peggy phyllis rachel rebecca rita roberta rosa rose rosemary ruby \
    ruth sally samantha sandra sara sarah sharon sheila shirley sophia sophie stella stephanie sue susan susanna suzanne sylvia teresa \
    theresa tina valerie vanessa vera veronica victoria virginia vivian wendy yvonne";
const MALE: &str = "aaron abdul abraham adam adrian ahmed alan albert alberto alexander alfred ali allen andre andrew anthony antonio \
    archibald arnold arthur barry benjamin bernard brad bradley brandon brian bruce bryan carl carlos charles christopher clarence claude \
    clifford colin craig daniel david dennis derek donald douglas duncan edgar edmund eduardo edward edwin eric ernest eugene felix \
    ferdinand fernando francis francisco frank franz frederick friedrich gabriel gary geoffrey george gerald gilbert giovanni giuseppe \
    glenn gordon graham gregory hans harold harry harvey hassan heinrich henri henry herbert herman howard hugh hugo ian ibrahim isaac \
    ivan jack jacob jacques james jason jeffrey jeremy jerry jesse joel johann john jonathan jorge jose joseph joshua juan julian justin \
    karl keith kenneth kevin kurt kyle lawrence leo leon leonard lewis lloyd louis luis luke malcolm manuel marco marcus mario mark \
    martin matthew maurice max michael miguel mohamed mohammad mohammed muhammad nathan nathaniel neil nicholas nigel norman oliver omar \
    oscar otto owen patrick paul pedro peter philip phillip pierre ralph raymond richard robert roberto rodney roger ronald roy rudolf \
    russell ryan samuel scott sean sergei simon stanley stephen steven stuart terence theodore thomas timothy todd trevor victor vincent \
    vladimir walter warren wayne wilhelm william wolfgang";
/// Given names that tell no gender.
const EITHER: &str = "alex casey chris dana hope jamie jean jordan kelly kim lee leslie lynn marion pat robin sam terry tracy";
/// Each full name, and then its short forms.
const NICKNAMES: &str = "albert al bert, andrew andy drew, anthony tony, barbara barb, benjamin ben benny, charles charlie chuck, \
    daniel dan danny, david dave, deborah debbie, donald don, douglas doug, edward ed eddie ted, elizabeth liz betsy, eugene gene, \
    frederick fred freddie, geoffrey geoff, gregory greg, henry hank, james jim jimmy, jeffrey jeff, john johnny, jonathan jon, \
    joseph joe joey, joshua josh, kenneth ken kenny, lawrence larry, margaret maggie meg, matthew matt, michael mike mick, \
    nicholas nick, peter pete, philip phil, raymond ray, rebecca becky, richard dick rick ricky, robert bob bobby rob, \
    ronald ron ronnie, stanley stan, stephen steve, thomas tom tommy, timothy tim, william bill billy will willie";
/// Titles, pronouns and words for relatives.
const FEMALE_WORDS: &str = "she her herself mrs ms miss dame lady madame queen princess empress duchess countess baroness actress \
    chairwoman spokeswoman congresswoman mother daughter sister wife widow aunt niece grandmother granddaughter woman girl";
const MALE_WORDS: &str = "he his him himself mr sir lord king prince emperor duke count baron pope father son brother husband uncle \
    nephew grandfather grandson man boy";

#[derive(Clone, Copy)]
pub struct GivenName {
    pub gender: Option<Gender>,
    /// The hash of the name that it is short for, or else its own.
    pub full_form: u64,
}

static GIVEN_NAMES: LazyLock<FxHashMap<u64, GivenName>> = LazyLock::new(|| {
    let mut all = FxHashMap::default();
    for (names, gender) in
        [(FEMALE, Some(Gender::Female)), (MALE, Some(Gender::Male)), (EITHER, None)]
    {
        for full_form in names.split_whitespace().map(word_hash) {
            all.insert(full_form, GivenName { gender, full_form });
        }
    }
    for forms in NICKNAMES.split(", ") {
        let forms: Vec<u64> = forms.split_whitespace().map(word_hash).collect();
        let name = all[&forms[0]];
        all.extend(forms.iter().map(|&form| (form, name)));
    }
    all
});

pub fn given_name(token: Token) -> Option<GivenName> {
    GIVEN_NAMES.get(&token.word).copied()
}

/// That of a title, a pronoun or a word for a relative.
pub fn gender_of_word(token: Token) -> Option<Gender> {
    static ALL: LazyLock<FxHashMap<u64, Gender>> = LazyLock::new(|| {
        let with = |words: &'static str, gender| {
            words.split_whitespace().map(move |word| (word_hash(word), gender))
        };
        with(FEMALE_WORDS, Gender::Female).chain(with(MALE_WORDS, Gender::Male)).collect()
    });
    ALL.get(&token.word).copied()
}
