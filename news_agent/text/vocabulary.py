"""What the rules know of English: commonplace words, words that are alike, and places."""

from news_agent.text.words import terms

POLITELY = (
    r"(?:(?:please|now|ok(?:ay)?|and|also|then|so|great|thanks|(?:can|could|would|will) you"
    r"|let['’]?s)[,.! ]+){0,6}"
)
"""A pattern for what may come before a wish."""

COMMONPLACE = frozenset(
    terms(
        """able according across act action add ago agree ahead allow almost along already always
        amid amount announce appear area around ask available away back bad base become became
        begin began believe best better big billion break bring brought build business call came
        care carry case cause center certain change claim clear close come company concern
        consider continue country create current cut day decide decision despite different due
        early earn effort end enough entire even event ever every expect face fact fall family
        famous far feature feel final find first follow former found full future general get give
        given go good got government great group grow half hand hard head hear held help high
        highly hit hold home hope hour huge important include increase issue item join keep key
        kind know known large last late later launch lead leader least leave led left less level
        life like likely line little live local long look lose lot low made main major make man
        mark may mean meet member million minute month move name nation national near nearly need
        never new next night now number offer office official often old one open order part past
        people percent person place plan play point popular possible power previous problem
        product program prompt provide public put question raise reach real reason receive recent
        release remain report result return reveal right run said say second see seek seen service
        set several share short show side sign since small soon spark special spend stand start
        state statement still stop struggle support system take taken talk team tell term thing
        think third thousand three time today together told took top total try turn two type unit
        unveil use want way week well went whole wide woman women word work world year young"""
    )
)

# In "cholera outbreak", the first word is the subject, and many other stories share the second.
KINDS_OF_STORY = frozenset(
    terms(
        """affair case conflict controversy crisis deal developments disaster dispute epidemic
        investigation outbreak scandal situation story talks unrest war"""
    )
)

# Written with a capital, yet they tell no name from another.
TITLES = frozenset(
    terms(
        """corporation corp inc ltd plc llc co holdings president prime minister king queen prince
        princess pope senator sen governor gov mayor secretary chancellor judge dr mr mrs ms
        hurricane storm typhoon city county"""
    )
)

IRREGULAR_PAST = frozenset(
    """rose grew fell shrank won lost began bought sold took gave made held met paid left struck
    built sent spent became came went got""".split()
)

# Forms that a stemmer doesn't bring together, and the usual other words for one thing.
_ALIKE = """win won winner, flee fled, die died death dead killed, sell sold sale, buy bought
    acquire acquisition purchase takeover, pay paid, fall fell drop, rise rose risen, strike struck,
    break broke broken, shoot shot, steal stole stolen, choose chose chosen, fly flew, sink sank
    sunk, write wrote written, speak spoke, fight fought, catch caught, throw threw thrown, withdraw
    withdrew withdrawal pull, lose lost, find found discover, begin began start, resign quit
    resignation, child children kids, woman women, man men, film movie, ban banned bar, injured
    injuries hurt wounded, close shut, largest biggest, famous famed, layoff laid, sack dismiss
    oust, arrest detain, probe investigate inquiry, sue lawsuit, cancel scrap, postpone delay, hack
    cyberattack breach, earthquake quake, protest demonstration demonstrator, employee worker staff
    workforce, ceo boss, legalise legalize, criticise criticize, us american america, uk britain
    british, china chinese, france french, germany german, russia russian, ukraine ukrainian, japan
    japanese, italy italian, spain spanish, india indian, iran iranian, israel israeli, europe
    european, canada canadian, australia australian, mexico mexican, denmark danish, sweden swedish,
    netherlands dutch, switzerland swiss, greece greek, ireland irish, norway norwegian, finland
    finnish, republican gop"""
ALIKE = {term: group for line in _ALIKE.split(",") for group in [terms(line)] for term in group}

_COUNTRIES = """Afghanistan, Albania, Algeria, America, Angola, Argentina, Armenia, Australia,
    Austria, Azerbaijan, Bahamas, Bahrain, Bangladesh, Barbados, Belarus, Belgium, Bhutan,
    Bolivia, Bosnia, Botswana, Brazil, Britain, Bulgaria, Burkina Faso, Cambodia, Cameroon,
    Canada, Chad, Chile, China, Colombia, Congo, Costa Rica, Croatia, Cuba, Cyprus, Czech
    Republic, Denmark, Dominican Republic, Ecuador, Egypt, El Salvador, England, Eritrea, Estonia,
    Ethiopia, Fiji, Finland, France, Georgia, Germany, Ghana, Greece, Greenland, Guatemala,
    Guinea, Haiti, Honduras, Hungary, Iceland, India, Indonesia, Iran, Iraq, Ireland, Israel,
    Italy, Ivory Coast, Jamaica, Japan, Jordan, Kazakhstan, Kenya, Kosovo, Kuwait, Laos, Latvia,
    Lebanon, Liberia, Libya, Lithuania, Luxembourg, Madagascar, Malawi, Malaysia, Maldives, Mali,
    Malta, Mexico, Moldova, Monaco, Mongolia, Montenegro, Morocco, Mozambique, Myanmar, Namibia,
    Nepal, Netherlands, New Zealand, Nicaragua, Niger, Nigeria, North Korea, North Macedonia,
    Northern Ireland, Norway, Oman, Pakistan, Palestine, Panama, Papua New Guinea, Paraguay, Peru,
    Philippines, Poland, Portugal, Qatar, Romania, Russia, Rwanda, Saudi Arabia, Scotland,
    Senegal, Serbia, Sierra Leone, Singapore, Slovakia, Slovenia, Somalia, South Africa, South
    Korea, South Sudan, Spain, Sri Lanka, Sudan, Sweden, Switzerland, Syria, Taiwan, Tanzania,
    Thailand, Tonga, Tunisia, Turkey, Uganda, UK, Ukraine, United Arab Emirates, United Kingdom,
    United States, Uruguay, US, USA, Uzbekistan, Venezuela, Vietnam, Wales, Yemen, Zambia,
    Zimbabwe"""
_US_STATES = """Alabama, Alaska, Arizona, Arkansas, California, Colorado, Connecticut, Delaware,
    Florida, Georgia, Hawaii, Idaho, Illinois, Indiana, Iowa, Kansas, Kentucky, Louisiana, Maine,
    Maryland, Massachusetts, Michigan, Minnesota, Mississippi, Missouri, Montana, Nebraska,
    Nevada, New Hampshire, New Jersey, New Mexico, New York, North Carolina, North Dakota, Ohio,
    Oklahoma, Oregon, Pennsylvania, Rhode Island, South Carolina, South Dakota, Tennessee, Texas,
    Utah, Vermont, Virginia, Washington, West Virginia, Wisconsin, Wyoming"""
COUNTRIES = frozenset(" ".join(terms(name)) for name in _COUNTRIES.split(","))
US_STATES = frozenset(" ".join(terms(name)) for name in _US_STATES.split(","))
