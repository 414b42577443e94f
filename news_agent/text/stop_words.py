"""Words that carry no topic, by language."""

STOP_WORDS = {
    "en": """a about above after again against all also am among an and any are aren't as at be
        because been before being below between both but by can can't cannot could couldn't did
        didn't do does doesn't doing don't down during each either else ever few for from further
        had hadn't has hasn't have haven't having he he's her here here's hers herself him himself
        his how how's i i'd i'll i'm i've if in into is isn't it it's its itself just let's many me
        might more most much must my myself neither no nor not of off on once only onto or other
        our ours out over own s same shall she she's should so some such than that that's the their
        theirs them themselves then there there's these they they're they've this those through to
        too under until up upon very via was wasn't we we're we've were weren't what what's when
        where where's whether which while who who's whom whose why will with within without won't
        would wouldn't yet you you're you've your yours""",
    "es": """a al algo ante así aunque cómo con cuál cuáles cuándo cuánto cuánta cuántos cuántas
        de del desde dónde el ella ellos en entre era es esa ese eso esta están este esto estos fue
        fueron ha han hasta hay la las le les lo los más me mi muy ni no nos o para pero por porque
        qué quién quiénes se ser si sido sin sobre son su sus también tras un una unas unos y ya""",
    "fr": """à au aux avec c'est ce ces cet cette combien comme comment dans de depuis des dont
        du d'un d'une elle elles en entre est et été être eu il ils je la le les leur leurs lui
        mais ne nous on ont ou par pas plus pour pourquoi qu'est quand que quel quelle quelles
        quels qui quoi s'est sa sans se ses son sont sur t un une vous y""",
    "de": """aber als am an auch auf aus bei beim bis das dass dem den der des die diese diesem
        dieser dieses durch ein eine einem einen einer eines er es für gegen gibt haben hat hatte
        ich im in ist mit nach nicht noch oder sein sich sie sind über um und unter viel viele vom
        von vor wann war waren warum was welche welcher welches wer werden wie wir wird wo wurde
        wurden zu zum zur""",
    "it": """a ai al alla alle anche che chi ci come con cosa da dal dalla degli dei del della
        delle di dopo dove e ed gli ha hanno i il in la le lo ma nei nel nella non per perché più
        qual quale quali quando quante quanti quanto questa questo se si sono stata stato su sui
        sul sulla sulle tra un una uno""",
    "pt": """a ao aos após as até com como da das de do dos e ela ele eles em entre essa esse
        esta estão este foi foram há isso já mais mas na não nas no nos o onde os ou para pela pelo
        por porque quais qual quando quantas quanto quantos que quem são se sem ser seu sobre sua
        também tem um uma você""",
    "nl": """aan al als bij dan dat de deze die dit door een en er had hebben heeft het hij hoe
        hoeveel ik in is maar met naar niet nog of om ook op over te tot uit van voor waar waarom
        wanneer was wat welke werd wie worden wordt ze zich zijn""",
    "sv": """att av blev de den denna det detta efter en ett från för hade han har hon hur i inte
        jag kan med men många när och om på sig ska som till under vad var varför vem vi vilka
        vilken är""",
    "pl": """a ale co czy dla dlaczego do gdzie i ile jak jaka jaki jakie jest już kiedy kto która
        które który na nie o od oraz po przez przy są się tak tego tej ten to tym w we z za ze
        był była było""",
    "tr": """ama bir bu da daha de değil en gibi hakkında hangi için ile ise kaç kadar ki kim mi
        mı mu nasıl ne neden nedir neler nerede o olan olarak oldu sonra şu var ve veya""",
    "id": """ada adalah akan apa apakah atau bagaimana berapa dalam dan dari dengan di ini itu
        juga kapan karena ke mana mengapa oleh pada saja siapa sudah telah tentang tidak untuk
        yang""",
    "vi": """ai bao các cho có của đã đang đâu để được gì khi không là một nào này nhiêu những ở
        sao sẽ tại thế trong và về với""",
    "ru": """а был была были было в во где для до его ее если же за и из или их к как какая какие
        какой когда кто ли на не но о об он она они от по почему при с сколько со так также то у
        уже что это этой этом""",
    "uk": """а але був була були було в від де для до є з за і із його її коли на не по про
        скільки та також у хто це цього чи чому що як яка які який""",
    "ar": """أن إلى أو أين التي الذي بعد بين على عن في قد كان كانت كم كيف لا لم لماذا ما ماذا متى
        مع من هذا هذه هل هو هي و""",
    "hi": """और एक कब कर कहाँ का कि कितने किया की के कैसे को कौन क्या क्यों गया था थी थे ने नहीं पर
        भी में यह लिए वह से हुआ है हैं""",
    "zh": "什么 怎么 哪些 哪里 多少 如何 为什 是否 关于 有什 了什 是什 的 了 是 在 吗 呢",
    "ja": """です ます すか した まし でし につ つい いて ては った てい いる
        何が 何で は の が を に""",
}
