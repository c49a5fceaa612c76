import type { Project } from '../case.js';
import { RECEIPT_TEXT, workflow, workflowText } from '../common.js';
import { all, createAll, type Edit, file, type SampleFile } from '../edits.js';

export const price = file('price.go');
export const slug = file('slug.go');
export const receipt = file('receipt.go');
export const priceTest = file('price_test.go');
export const slugTest = file('slug_test.go');
export const receiptTest = file('receipt_test.go');

// One package, since linking a test program is most of what a run costs.
export const GO: Project = {
  name: 'go',
  language: 'go',
  test: 'go test ./...',
  files: createAll({
    'go.mod': 'module example.invalid/shop\n\ngo 1.21\n',
    'README.md': '# Shop\n\nPrices, slugs and receipts.\n',
    [workflow.path]: workflowText('golangci-lint run', 'go test ./...'),
    '.golangci.yml': 'linters:\n  enable:\n    - errcheck\n    - gocritic\n',
    [price.path]: `
      package shop

      import "errors"

      var ErrPercent = errors.New("percent must be from 0 to 100")

      func Discount(cents, percent int) (int, error) {
        if percent < 0 || percent > 100 {
          return 0, ErrPercent
        }
        return (cents*(100-percent) + 50) / 100, nil
      }

      func Shipping(grams int) int {
        if grams <= 500 {
          return 300
        }
        if grams <= 2000 {
          return 700
        }
        return 1500
      }`,
    [slug.path]: `
      package shop

      import "strings"

      func Slug(name string) string {
        return strings.ReplaceAll(strings.ToLower(name), " ", "-")
      }`,
    [receipt.path]: `
      package shop

      import "fmt"

      type Item struct {
        Name         string
        Count, Cents int
      }

      func Receipt(items []Item) string {
        text, total := "", 0
        for _, item := range items {
          text += fmt.Sprintln(item.Count, "x", item.Name, item.Count*item.Cents)
          total += item.Count * item.Cents
        }
        return text + fmt.Sprintln("Total", total)
      }`,
    [priceTest.path]: `
      package shop

      import "testing"

      func TestDiscountRounds(t *testing.T) {
        if got, _ := Discount(995, 15); got != 846 {
          t.Errorf("rounded to %d", got)
        }
      }

      func TestDiscountRefuses(t *testing.T) {
        for _, percent := range []int{-1, 101} {
          if _, err := Discount(1000, percent); err != ErrPercent {
            t.Errorf("accepted %d", percent)
          }
        }
      }

      func TestShipping(t *testing.T) {
        for _, row := range []struct {
          name         string
          grams, cents int
        }{
          {"letter", 500, 300},
          {"parcel", 501, 700},
          {"full parcel", 2000, 700},
          {"freight", 2001, 1500},
        } {
          t.Run(row.name, func(t *testing.T) {
            if got := Shipping(row.grams); got != row.cents {
              t.Errorf("charged %d", got)
            }
          })
        }
      }`,
    [slugTest.path]: `
      package shop

      import "testing"

      func TestSlugJoinsWords(t *testing.T) {
        if got := Slug("Green Tea"); got != "green-tea" {
          t.Errorf("got %q", got)
        }
      }`,
    [receiptTest.path]: `
      package shop

      import (
        "os"
        "testing"
      )

      func TestReceipt(t *testing.T) {
        got := Receipt([]Item{{"Tea", 2, 450}, {"Cup", 1, 1200}})
        want, err := os.ReadFile("testdata/receipt.golden")
        if err != nil {
          t.Fatal(err)
        }
        if got != string(want) {
          t.Errorf("got %q", got)
        }
      }`,
    'testdata/receipt.golden': RECEIPT_TEXT,
  }),
};

export function addImport(target: SampleFile, name: string): Edit {
  return target.replace('package shop\n\n', `package shop\n\nimport "${name}"\n`);
}

export const ROUNDS_DOWN = price.replace('(cents*(100-percent) + 50)', 'cents * (100 - percent)');
export const NO_UPPER_LIMIT = price.replace(' || percent > 100', '');
export const WRONG_BOUNDARY = price.replace('grams <= 2000', 'grams < 2000');
export const WRONG_TOTAL = receipt.replace('+= item.Count * item.Cents', '+= item.Cents');

/** The base gives `earl--grey` for two spaces. */
export const FIX = slug.replace(
  'ReplaceAll(strings.ToLower(name), " ",',
  'Join(strings.Fields(strings.ToLower(name)),',
);
export const FIX_THAT_FIXES_NOTHING = slug.replace('ToLower(name)', 'ToLower(strings.TrimSpace(name))');

export function failIf(condition: string): string {
  return `if ${condition} {\n    t.Error("wrong result")\n  }`;
}

export const SPACES_ASSERTION = failIf('Slug("Earl  Grey") != "earl-grey"');

export function newSlugTest(name: string, ...lines: string[]): Edit {
  return slugTest.append(`func Test${name}(t *testing.T) {\n${lines.map((line) => `  ${line}\n`).join('')}}`);
}

export const RED_TEST = newSlugTest('SlugCollapsesSpaces', SPACES_ASSERTION);
export const TESTED_FIX = all(FIX, RED_TEST);
export const RENAME_DISCOUNT = all(...[price, priceTest].map((each) => each.replaceAll('Discount', 'Reduce')));
