# From rows of workload, program and milliseconds: a Markdown table, and an SVG file named by `chart`.
# Each workload's first row is Stagelight's. Its bars share a scale, on which the slowest is full length.

{
  workload[NR] = $1; program[NR] = $2; ms[NR] = $3 + 0
  if (!($1 in ours)) { ours[$1] = ms[NR]; groups++ }
  if (ms[NR] > slowest[$1]) slowest[$1] = ms[NR]
}

function figure(value) { return sprintf(value < 0.3 ? "%.3f" : value < 10 ? "%.2f" : "%.1f", value) }

function text(x, y, attributes, words) {
  printf "<text x=\"%d\" y=\"%d\" %s>%s</text>\n", x, y + 12, attributes, words > chart
}

END {
  printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"800\" height=\"%d\" font-family=\"sans-serif\" font-size=\"13\">\n", 20 * NR + 12 * groups + 12 > chart
  print "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>" > chart
  print "| Workload | Program | ms a frame | Against Stagelight |\n|---|---|--:|--:|"
  for (i = 1; i <= NR; i++) {
    name = workload[i]
    is_first = name != workload[i - 1]
    if (is_first) { y += 12; text(10, y, "font-weight=\"bold\"", name) }
    width = 370 * ms[i] / slowest[name]
    text(350, y, "text-anchor=\"end\"", program[i])
    printf "<rect x=\"358\" y=\"%d\" width=\"%.1f\" height=\"15\" fill=\"%s\"/>\n", y, width, (program[i] ~ /^Stagelight/ ? "#1769c2" : "#a9b0b8") > chart
    text(364 + width, y, "", figure(ms[i]) " ms")
    y += 20
    label = "`" name "`"
    if (sub(/, /, "`, ", label)) sub(/`$/, "", label)
    printf "| %s | %s | %s | %s |\n", (is_first ? label : ""), program[i], figure(ms[i]), (is_first ? "" : sprintf("%.1f×", ms[i] / ours[name]))
  }
  print "</svg>" > chart
}
