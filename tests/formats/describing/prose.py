"""Model-written abstracts and running text for the sample pages."""

OZET = (
    "Bu çalışmada, kuru tarım yapılan alanlarda farklı sulama düzeylerinin buğday verimine etkisi incelenmiştir. "
    "Denemeler iki yıl boyunca üç tekerrürlü olarak yürütülmüş ve toprak nemi her hafta ölçülmüştür. Elde edilen "
    "bulgulara göre sapa kalkma döneminde yapılan tek sulama verimi önemli ölçüde artırmıştır."
)
ABSTRACT = (
    "This study examines the effect of different levels of irrigation on the yield of wheat in dry farmland. The "
    "trials ran for two years in three replications, and the moisture of the soil was measured every week. A single "
    "irrigation at the time of stem elongation raised the yield considerably."
)
TOM_TAT = (
    "Nghiên cứu này đánh giá ảnh hưởng của các mức tưới khác nhau đến năng suất lúa trên đất phèn. Thí nghiệm được "
    "bố trí trong hai vụ với ba lần lặp lại và độ ẩm của đất được đo hằng tuần. Kết quả cho thấy tưới ngập khô xen "
    "kẽ giúp tiết kiệm nước mà không làm giảm năng suất."
)
METIN = (
    "Tarım, ülkenin pek çok bölgesinde başlıca geçim kaynağıdır ve su bu üretimin en kısıtlı girdisidir (Kaya, 1998). "
    "Son yıllarda yağışların azalması ile birlikte çiftçiler için sulama daha da önemli bir konu olmuştur. "
) * 7
TEXT = (
    "Farming is the main source of income in many parts of the country, and water is the scarcest of its inputs "
    "(Brown, 1998). As rainfall has declined, the question of when to irrigate has become more pressing for all. "
) * 7
VAN_BAN = (
    "Nông nghiệp là nguồn thu nhập chính của nhiều vùng trong cả nước và nước là đầu vào khan hiếm nhất (Lê, 1998). "
    "Trong những năm gần đây, lượng mưa giảm đã làm cho việc tưới tiêu trở nên quan trọng hơn với người dân. "
) * 7
