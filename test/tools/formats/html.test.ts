import { expect, test } from 'vitest';
import { toMarkdown } from '../../../src/tools/formats/html.ts';

test.for([
  ['<title>Birds</title><h2>Herons</h2><p>Eat <b>fish_2*</b>', 'Title: Birds\n\n## Herons\n\nEat **fish_2***'],
  ['<script>a()</script><style>p{}</style><svg><title>Icon</title></svg><!-- no -->Text', 'Text'],
  ['<a href="../b?x=1">B</a> <a href="#top">Top</a>', '[B](https://site.test/b?x=1) Top'],
  ['<base href="/v2/"><a href="b">B</a>', '[B](https://site.test/v2/b)'],
  ['<img alt="Chart" src="c.png"><img src="dot.gif"><img src="data:,x">', '![Chart](https://site.test/docs/c.png)'],
  ['<pre><code class="language-js">a &lt; b\n  ```\n</code></pre>', '````js\na < b\n  ```\n````'],
  ['<pre><div>one</div><div>two<br>three</div></pre>', '```\none\ntwo\nthree\n```'],
  ['<table><thead><tr><th>A<th>B</thead><tr><td><td><p>x|y</p></table>', '| A | B |\n| --- | --- |\n|  | x\\|y |'],
  ['<table><tr><td><h1>Page</h1><p>Text</table>', '# Page\n\nText'],
])('%s', ([html, markdown]) => {
  expect(toMarkdown({ html, url: 'https://site.test/docs/a' })).toBe(markdown);
});
