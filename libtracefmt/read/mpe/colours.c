#include "read/mpe/colours.h"

#include <ctype.h>

#include "base/memory.h"
#include "base/numbers.h"

enum { LONGEST_NAME = 24 };
#define CHOSEN UINT32_C(0xFF000000)

/* A name with 1 after it is listed only where it differs from the name alone. */
static const struct {
    const char *name;
    uint32_t rgb;
} colours[] = {
    // clang-format off
    {"aliceblue", 0xF0F8FF}, {"antiquewhite", 0xFAEBD7}, {"antiquewhite1", 0xFFEFDB},
    {"aquamarine", 0x7FFFD4}, {"azure", 0xF0FFFF}, {"beige", 0xF5F5DC}, {"bisque", 0xFFE4C4},
    {"black", 0x000000}, {"blanchedalmond", 0xFFEBCD}, {"blue", 0x0000FF}, {"blueviolet", 0x8A2BE2},
    {"brown", 0xA52A2A}, {"brown1", 0xFF4040}, {"burlywood", 0xDEB887}, {"burlywood1", 0xFFD39B},
    {"cadetblue", 0x5F9EA0}, {"cadetblue1", 0x98F5FF}, {"chartreuse", 0x7FFF00},
    {"chocolate", 0xD2691E}, {"chocolate1", 0xFF7F24}, {"coral", 0xFF7F50}, {"coral1", 0xFF7256},
    {"cornflowerblue", 0x6495ED}, {"cornsilk", 0xFFF8DC}, {"cyan", 0x00FFFF},
    {"darkblue", 0x00008B}, {"darkcyan", 0x008B8B}, {"darkgoldenrod", 0xB8860B},
    {"darkgoldenrod1", 0xFFB90F}, {"darkgray", 0xA9A9A9}, {"darkgreen", 0x006400},
    {"darkkhaki", 0xBDB76B}, {"darkmagenta", 0x8B008B}, {"darkolivegreen", 0x556B2F},
    {"darkolivegreen1", 0xCAFF70}, {"darkorange", 0xFF8C00}, {"darkorange1", 0xFF7F00},
    {"darkorchid", 0x9932CC}, {"darkorchid1", 0xBF3EFF}, {"darkred", 0x8B0000},
    {"darksalmon", 0xE9967A}, {"darkseagreen", 0x8FBC8F}, {"darkseagreen1", 0xC1FFC1},
    {"darkslateblue", 0x483D8B}, {"darkslategray", 0x2F4F4F}, {"darkslategray1", 0x97FFFF},
    {"darkturquoise", 0x00CED1}, {"darkviolet", 0x9400D3}, {"deeppink", 0xFF1493},
    {"deepskyblue", 0x00BFFF}, {"dimgray", 0x696969}, {"dodgerblue", 0x1E90FF},
    {"firebrick", 0xB22222}, {"firebrick1", 0xFF3030}, {"floralwhite", 0xFFFAF0},
    {"forestgreen", 0x228B22}, {"gainsboro", 0xDCDCDC}, {"ghostwhite", 0xF8F8FF},
    {"gold", 0xFFD700}, {"goldenrod", 0xDAA520}, {"goldenrod1", 0xFFC125}, {"gray", 0xBEBEBE},
    {"green", 0x00FF00}, {"greenyellow", 0xADFF2F}, {"honeydew", 0xF0FFF0}, {"hotpink", 0xFF69B4},
    {"hotpink1", 0xFF6EB4}, {"indianred", 0xCD5C5C}, {"indianred1", 0xFF6A6A}, {"ivory", 0xFFFFF0},
    {"khaki", 0xF0E68C}, {"khaki1", 0xFFF68F}, {"lavender", 0xE6E6FA}, {"lavenderblush", 0xFFF0F5},
    {"lawngreen", 0x7CFC00}, {"lemonchiffon", 0xFFFACD}, {"lightblue", 0xADD8E6},
    {"lightblue1", 0xBFEFFF}, {"lightcoral", 0xF08080}, {"lightcyan", 0xE0FFFF},
    {"lightgoldenrod", 0xEEDD82}, {"lightgoldenrod1", 0xFFEC8B}, {"lightgoldenrodyellow", 0xFAFAD2},
    {"lightgray", 0xD3D3D3}, {"lightgreen", 0x90EE90}, {"lightpink", 0xFFB6C1},
    {"lightpink1", 0xFFAEB9}, {"lightsalmon", 0xFFA07A}, {"lightseagreen", 0x20B2AA},
    {"lightskyblue", 0x87CEFA}, {"lightskyblue1", 0xB0E2FF}, {"lightslateblue", 0x8470FF},
    {"lightslategray", 0x778899}, {"lightsteelblue", 0xB0C4DE}, {"lightsteelblue1", 0xCAE1FF},
    {"lightyellow", 0xFFFFE0}, {"limegreen", 0x32CD32}, {"linen", 0xFAF0E6}, {"magenta", 0xFF00FF},
    {"maroon", 0xB03060}, {"maroon1", 0xFF34B3}, {"mediumaquamarine", 0x66CDAA},
    {"mediumblue", 0x0000CD}, {"mediumorchid", 0xBA55D3}, {"mediumorchid1", 0xE066FF},
    {"mediumpurple", 0x9370DB}, {"mediumpurple1", 0xAB82FF}, {"mediumseagreen", 0x3CB371},
    {"mediumslateblue", 0x7B68EE}, {"mediumspringgreen", 0x00FA9A}, {"mediumturquoise", 0x48D1CC},
    {"mediumvioletred", 0xC71585}, {"midnightblue", 0x191970}, {"mintcream", 0xF5FFFA},
    {"mistyrose", 0xFFE4E1}, {"moccasin", 0xFFE4B5}, {"navajowhite", 0xFFDEAD}, {"navy", 0x000080},
    {"navyblue", 0x000080}, {"oldlace", 0xFDF5E6}, {"olivedrab", 0x6B8E23},
    {"olivedrab1", 0xC0FF3E}, {"orange", 0xFFA500}, {"orangered", 0xFF4500}, {"orchid", 0xDA70D6},
    {"orchid1", 0xFF83FA}, {"palegoldenrod", 0xEEE8AA}, {"palegreen", 0x98FB98},
    {"palegreen1", 0x9AFF9A}, {"paleturquoise", 0xAFEEEE}, {"paleturquoise1", 0xBBFFFF},
    {"palevioletred", 0xDB7093}, {"palevioletred1", 0xFF82AB}, {"papayawhip", 0xFFEFD5},
    {"peachpuff", 0xFFDAB9}, {"peru", 0xCD853F}, {"pink", 0xFFC0CB}, {"pink1", 0xFFB5C5},
    {"plum", 0xDDA0DD}, {"plum1", 0xFFBBFF}, {"powderblue", 0xB0E0E6}, {"purple", 0xA020F0},
    {"purple1", 0x9B30FF}, {"red", 0xFF0000}, {"rosybrown", 0xBC8F8F}, {"rosybrown1", 0xFFC1C1},
    {"royalblue", 0x4169E1}, {"royalblue1", 0x4876FF}, {"saddlebrown", 0x8B4513},
    {"salmon", 0xFA8072}, {"salmon1", 0xFF8C69}, {"sandybrown", 0xF4A460}, {"seagreen", 0x2E8B57},
    {"seagreen1", 0x54FF9F}, {"seashell", 0xFFF5EE}, {"sienna", 0xA0522D}, {"sienna1", 0xFF8247},
    {"skyblue", 0x87CEEB}, {"skyblue1", 0x87CEFF}, {"slateblue", 0x6A5ACD},
    {"slateblue1", 0x836FFF}, {"slategray", 0x708090}, {"slategray1", 0xC6E2FF}, {"snow", 0xFFFAFA},
    {"springgreen", 0x00FF7F}, {"steelblue", 0x4682B4}, {"steelblue1", 0x63B8FF}, {"tan", 0xD2B48C},
    {"tan1", 0xFFA54F}, {"thistle", 0xD8BFD8}, {"thistle1", 0xFFE1FF}, {"tomato", 0xFF6347},
    {"turquoise", 0x40E0D0}, {"turquoise1", 0x00F5FF}, {"violet", 0xEE82EE},
    {"violetred", 0xD02090}, {"violetred1", 0xFF3E96}, {"wheat", 0xF5DEB3}, {"wheat1", 0xFFE7BA},
    {"white", 0xFFFFFF}, {"whitesmoke", 0xF5F5F5}, {"yellow", 0xFFFF00}, {"yellowgreen", 0x9ACD32},
    // clang-format on
};

static uint32_t listed(const char *name)
{
    for (size_t i = 0; i < TRF_COUNT_OF(colours); i++)
        if (strcmp(colours[i].name, name) == 0)
            return CHOSEN | colours[i].rgb;
    return 0;
}

static uint32_t dimmed(uint32_t colour, uint32_t thousandths)
{
    uint32_t result = colour & CHOSEN;
    for (int shift = 0; shift < 24; shift += 8)
        result |= ((colour >> shift & 255) * thousandths + 500) / 1000 << shift;
    return result;
}

/* "gray0" to "gray100" are percentages; other names have the shades 1 to 4. */
static uint32_t numbered(char *name, char *digits)
{
    static const uint32_t shades[] = {1000, 932, 804, 547};
    int64_t number;
    if (!trf_parse_integer(trf_span_of(digits), &number))
        return 0;
    memcpy(digits, "1", 2);
    if (strcmp(name, "gray1") == 0)
        return number <= 100 ? dimmed(CHOSEN | 0xFFFFFF, 10 * (uint32_t)number) : 0;
    uint32_t first = listed(name);
    *digits = '\0';
    return number >= 1 && number <= 4 ? dimmed(first ? first : listed(name), shades[number - 1])
                                      : 0;
}

uint32_t trf_x11_colour(trf_span text)
{
    char name[LONGEST_NAME + 1] = "";
    size_t length = 0;
    for (size_t i = 0; i < text.length && text.start[i] != ':' && length < LONGEST_NAME; i++)
        if (text.start[i] != ' ' && text.start[i] != '_')
            name[length++] = (char)tolower((unsigned char)text.start[i]);
    char *grey = strstr(name, "grey");
    if (grey)
        grey[2] = 'a';
    char *digits = strpbrk(name, "0123456789");
    return digits ? numbered(name, digits) : listed(name);
}
