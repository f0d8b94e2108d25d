//! Places that any text may name without saying what they are.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::text::tokens::{Token, tokens};
use crate::util::hash::mix;

/// Continents, countries, the states of a few large ones, and large cities. Those that are also given names are left out.
const PLACES: &str = "Africa, America, Antarctica, Asia, Europe, Afghanistan, Albania, Algeria, Angola, Argentina, Armenia, Australia, \
    Austria, Bahrain, Bangladesh, Belarus, Belgium, Bolivia, Bosnia, Brazil, Britain, Bulgaria, Burma, Cambodia, Cameroon, Canada, Chile, \
    China, Colombia, Congo, Costa Rica, Croatia, Cuba, Cyprus, Czechoslovakia, Denmark, Ecuador, Egypt, England, Estonia, Ethiopia, Fiji, \
    Finland, France, Germany, Ghana, Great Britain, Greece, Guatemala, Haiti, Honduras, Hong Kong, Hungary, Iceland, India, Indonesia, Iran, \
    Iraq, Ireland, Israel, Italy, Jamaica, Japan, Kazakhstan, Kenya, Korea, Kuwait, Laos, Latvia, Lebanon, Liberia, Libya, Lithuania, \
    Luxembourg, Malaysia, Mali, Malta, Mexico, Mongolia, Morocco, Mozambique, Myanmar, Nepal, Netherlands, Nicaragua, Nigeria, Norway, \
    Pakistan, Palestine, Panama, Paraguay, Peru, Philippines, Poland, Portugal, Prussia, Puerto Rico, Qatar, Romania, Russia, Rwanda, \
    Saudi Arabia, Scotland, Senegal, Serbia, Singapore, Slovakia, Slovenia, Somalia, Soviet Union, Spain, Sri Lanka, Sudan, Sweden, \
    Switzerland, Syria, Taiwan, Tanzania, Thailand, Tunisia, Turkey, Uganda, Ukraine, United Kingdom, United States, Uruguay, Venezuela, \
    Vietnam, Wales, Yemen, Yugoslavia, Zambia, Zimbabwe, UK, US, USA, USSR, U K, U S, U S A, D C, Alabama, Alaska, Arizona, Arkansas, \
    California, Colorado, Connecticut, Delaware, Florida, Hawaii, Idaho, Illinois, Indiana, Iowa, Kansas, Kentucky, Louisiana, Maine, \
    Maryland, Massachusetts, Michigan, Minnesota, Mississippi, Missouri, Montana, Nebraska, Nevada, Ohio, Oklahoma, Oregon, Pennsylvania, \
    Tennessee, Texas, Utah, Vermont, Wisconsin, Wyoming, Alberta, British Columbia, Manitoba, Nova Scotia, Ontario, Quebec, Queensland, \
    Tasmania, Amsterdam, Athens, Atlanta, Baghdad, Bangkok, Beijing, Berlin, Boston, Brussels, Buenos Aires, Cairo, Chicago, Delhi, Dubai, \
    Dublin, Istanbul, Jerusalem, Lagos, London, Madrid, Melbourne, Moscow, Mumbai, Paris, Philadelphia, Rome, Seattle, Seoul, Shanghai, \
    Sydney, Tehran, Tokyo, Toronto, Vienna";

fn key(name: impl Iterator<Item = Token>) -> u64 {
    name.filter(|token| !token.is(".")).fold(0, |key, token| mix(key, token.word))
}

pub fn is_well_known_place(name: &[Token]) -> bool {
    static ALL: LazyLock<FxHashSet<u64>> =
        LazyLock::new(|| PLACES.split(", ").map(|place| key(tokens(place))).collect());
    ALL.contains(&key(name.iter().copied()))
}
